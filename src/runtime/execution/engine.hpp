#pragma once

#include <cstddef>
#include <vector>

#include "algorithms/schedule/schedule.hpp"

namespace topocoll {

/// Does an executor's tasks on memory that the host cannot touch. They finish later than they start.
class Engine {
 public:
  struct Work {
    static constexpr int no_peer = -1;

    Action action;
    int peer;  ///< its address
    std::byte* target;
    std::byte* left;
    std::byte* right;
    std::size_t bytes;
    int ticket;
  };

  /// Between programs. It holds until the next call.
  virtual std::byte* scratch_for(std::size_t bytes) = 0;
  /// Messages to or from one peer keep the order in which they start.
  virtual void start(const Work& work) = 0;
  /// Adds the tickets of the work that whatever starts from now on will follow, and says whether anything moved. The
  /// first failure that does not stop the program is kept in `error`.
  virtual bool advance(std::vector<int>& tickets, int& error) = 0;

 protected:
  ~Engine() = default;
};

}  // namespace topocoll
