#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "cli/bench/cell.hpp"
#include "transport/host_mpi.hpp"

namespace topocoll::cli::bench {

/// The buffers and arguments of one cell's calls on this rank. Making and destroying it are collective over the world.
class Workload {
 public:
  explicit Workload(Cell cell);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  ~Workload();

  /// Picks this iteration's root and size, and writes fresh input, as a program does before each call.
  void prepare(int iteration);
  void call(const HostMpi& mpi);
  /// Makes one call of its own, and tells whether this rank's result is right.
  bool gives_right_result(const HostMpi& mpi, int iteration);

  /// Of this rank's largest buffer, without a stride's gaps.
  std::size_t bytes() const { return bytes_; }

 private:
  /// The blocks of a buffer, one after the other.
  struct Blocks {
    std::vector<int> counts, offsets, byte_offsets;
    long total = 0;
  };
  using Values = std::function<std::int64_t(long index)>;

  void set_block(long block);
  Values message(int from, int to) const;
  Values reduction(int ranks, long first) const;
  const std::vector<std::byte>& tile(const Values& values, long count);
  void write(std::vector<std::byte>& buffer, long first, long count, const Values& values);
  bool out_holds(long first, long count, const Values& values);

  Cell cell_;
  MPI_Comm comm_ = MPI_COMM_WORLD;
  MPI_Datatype type_;
  MPI_Op op_ = MPI_OP_NULL;
  std::vector<MPI_Datatype> types_;
  int rank_, size_, stride_;
  long full_block_;
  std::size_t bytes_;

  int iteration_ = 0, root_ = 0, block_ = 0, own_count_ = 0;
  bool in_place_ = false;
  Blocks blocks_;
  std::vector<std::byte> in_, out_, tile_;
};

}  // namespace topocoll::cli::bench
