#include "runtime/diagnostics.hpp"

#include <array>
#include <cstdio>

#include <fmt/core.h>

#include "transport/host_mpi.hpp"

namespace topocoll {

void print_diagnostic(std::string_view message) { std::fputs(fmt::format("topocoll: {}\n", message).c_str(), stderr); }

std::string describe_ranks(std::span<const int> ranks) {
  constexpr std::size_t longest_text = 200;
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    if (text.size() > longest_text) return fmt::format("{} and {} more", text, ranks.size() - first);
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? ", " : "", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
  }
  return text;
}

std::string name_of_communicator(MPI_Comm comm) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Comm_get_name(comm, name.data(), &length);
  return name.data();
}

std::string describe_communicator(MPI_Comm comm) {
  const std::string name = name_of_communicator(comm);
  return !name.empty() ? name : fmt::format("a communicator of size {}", size_of(comm));
}

}  // namespace topocoll
