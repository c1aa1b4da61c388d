#pragma once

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

/// One small allreduce with a known result: shows that `comm` is in working order.
void check_sum(MPI_Comm comm = MPI_COMM_WORLD);

}  // namespace cases
