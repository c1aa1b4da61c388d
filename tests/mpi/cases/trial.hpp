#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "buffer.hpp"
#include "word_operator.hpp"

namespace cases {

enum class Collective {
  barrier,
  bcast,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  reduce,
  allreduce,
  reduce_scatter_block,
  reduce_scatter,
  scan,
  exscan,
};

constexpr auto all_collectives = [] {
  std::array<Collective, 17> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Collective>(i);
  return all;
}();

constexpr bool reduces(Collective collective) { return collective >= Collective::reduce; }
bool has_root(Collective collective);

/// MPI_Bcast, MPI_Ibcast or MPI_Bcast_c. Before MPI 4 the last is the same as the first.
enum class Form { blocking, nonblocking, large_count };

/// One collective call. All ranks give the same description, except that their layouts may differ.
struct Trial {
  Collective collective = Collective::barrier;
  MPI_Comm comm = MPI_COMM_WORLD;
  long units = 1;  ///< in each block; where blocks may differ they have none, half as many, as many or twice as many
  int root = 0;
  bool in_place = false;  ///< where the collective allows it
  Form form = Form::blocking;
  Operator op = Operator::sum;
  bool derived = false;  ///< a unit is common_words words, not one, so that any layout will do
  std::size_t send_layout = 0;
  std::size_t receive_layout = 0;  ///< the only one of a reduction or a broadcast
  Word seed = 0;
};

/// What one rank gives to another: a sequence of words that is like no other stream's.
struct Message {
  Word stream;

  // Bit 16 makes the matrices of Operator::user_ordered invertible, so that no operand is lost in a product.
  Word operator()(long i) const {
    const Word mixed = (static_cast<Word>(i) + stream * 0x01000193U + 1) * 0x9e3779b1U;
    return (mixed ^ (mixed >> 15)) | 0x10000;
  }
};

/// A trial in progress: the constructor fills the buffers and makes the call.
class Attempt {
 public:
  explicit Attempt(const Trial& trial);
  /// Waits for the call, and ends the job unless every word of both buffers is right.
  void finish();

 private:
  long words(int from, int to) const;
  Message message(int from, int to) const;
  Buffer buffer(const std::vector<long>& block_words, std::size_t layout, bool one_per_rank) const;
  void prepare_broadcast();
  void prepare_exchange();
  void prepare_reduction();
  int call();
  std::string describe() const;

  Trial trial_;
  int rank_, size_;
  bool in_place_ = false;
  Buffer send_, receive_;
  Numbers shares_;           ///< of a reduce-scatter's result
  long defined_words_ = -1;  ///< of a reduction's receive buffer, if not all
  MPI_Request request_ = MPI_REQUEST_NULL;
};

inline void check(const Trial& trial) { Attempt(trial).finish(); }

}  // namespace cases
