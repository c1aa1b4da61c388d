#pragma once

#include <cstdint>
#include <span>

#include "transport/contexts.hpp"
#include "transport/delivery.hpp"

namespace topocoll::shm {

struct Outgoing {
  std::span<const Peer> peers;
  const Contexts* contexts;
  const std::byte* data;
  std::size_t size;
  Kernel kernel;           ///< the call's, if it has one: a receiver may reduce this message on arrival
  bool two_way;            ///< the sender has messages to receive as well
  bool is_result = false;  ///< the call wrote the data, so a like call would have to recall its lines from the readers
};

struct Incoming {
  int sender;
  int context;
  Delivery delivery;
  std::size_t size;
};

/// How far one message has got. The caller keeps it between attempts.
struct Cursor {
  enum class Route : std::uint8_t { undecided, pool, deal, pool_after_deal };

  std::size_t moved = 0;
  Route route = Route::undecided;
  bool truncated = false;
};

/// What else the caller has to do. Either end can move an offered message, and it falls to the one that is idle.
enum class Load : std::uint8_t { busy, only_shared_work, idle };

}  // namespace topocoll::shm
