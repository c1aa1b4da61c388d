#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include <mpi.h>

namespace cases {

/// Makes functions runnable by name from the command line. Every rank runs a case, between MPI_Init and MPI_Finalize.
struct Registration {
  Registration(std::initializer_list<std::pair<const char*, void (*)()>> cases) noexcept;
};

/// Ends the job with a message unless `holds`.
void require(bool holds, const std::string& what);

/// The number given on the command line as --NAME=NUMBER.
long option(const std::string& name, long otherwise);

int rank_in(MPI_Comm comm = MPI_COMM_WORLD);
int size_of(MPI_Comm comm = MPI_COMM_WORLD);

/// Seconds on a clock that all processes of this machine share.
double now();
void sleep_for(double seconds);

/// Where a buffer's contents stay for the time of a call.
struct Lodging {
  void* address = nullptr;
  std::function<void()> come_back = [] {};
};
/// In the buffer itself, unless the program is that of the GPU's tests.
inline Lodging (*lodge)(void* data, std::size_t bytes) = [](void* data, std::size_t /*bytes*/) {
  return Lodging{data};
};

/// One small allreduce with a known result: shows that `comm` is in working order.
void check_sum(MPI_Comm comm = MPI_COMM_WORLD);

}  // namespace cases
