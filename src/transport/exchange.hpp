#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "transport/host_mpi.hpp"

// Collective helpers for setting up and reporting, on the host MPI. A text may hold any bytes.
namespace topocoll {

/// The root's text, on every rank.
std::string broadcast_text(std::string text, MPI_Comm comm, int root = 0);

/// Every rank's text on rank 0, and nothing on the others. No receive may be pending on the communicator.
std::vector<std::string> gather_texts(const std::string& text, MPI_Comm comm);

/// Rank 0 has a text for each rank.
std::string scatter_texts(const std::vector<std::string>& texts, MPI_Comm comm);

/// Runs `produce` on rank 0 alone. Every rank gets its text, or throws its InputError.
std::string from_first_rank(MPI_Comm comm, const std::function<std::string()>& produce);

bool on_all_ranks(bool holds, MPI_Comm comm);

/// The same number on all ranks with the same processor name.
int host_number(MPI_Comm comm);

template <class Value>
std::vector<Value> allgather_values(const Value& mine, MPI_Comm comm) {
  static_assert(std::is_trivially_copyable_v<Value>);
  std::vector<Value> all(size_of(comm));
  host().Allgather(&mine, sizeof(Value), MPI_BYTE, all.data(), sizeof(Value), MPI_BYTE, comm);
  return all;
}

}  // namespace topocoll
