#include "runtime/calls/cross_check.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "runtime/diagnostics.hpp"
#include "transport/exchange.hpp"

namespace topocoll {
namespace {

struct Signature {
  Call call;
  std::optional<Operator> op;

  bool operator==(const Signature&) const = default;
};

std::string describe_operator(const Signature& signature) {
  constexpr std::array<std::string_view, operator_count> names{"SUM",  "MAX",  "MIN", "PROD", "LAND",   "LOR",
                                                               "LXOR", "BAND", "BOR", "BXOR", "MAXLOC", "MINLOC"};
  if (!reduces(signature.call.collective)) return "";
  const std::string name = signature.op ? fmt::format("MPI_{}", names[static_cast<std::size_t>(*signature.op)])
                           : signature.call.commutative ? "a commutative user operator"
                                                        : "a non-commutative user operator";
  return fmt::format(", operator {} on elements of {} bytes", name, signature.call.element);
}

std::string describe(const Signature& signature) {
  const Call& call = signature.call;
  return fmt::format("{}{}{}{}", name_of(call.collective),
                     has_root(call.collective) ? fmt::format(", root {}", call.root) : "",
                     call.bytes > 0 ? fmt::format(", size {} bytes", call.bytes) : "", describe_operator(signature));
}

int error_class_of(const Signature& one, const Signature& other) {
  if (one.call.collective != other.call.collective) return MPI_ERR_OTHER;
  if (one.call.root != other.call.root) return MPI_ERR_ROOT;
  if (one.op != other.op || one.call.commutative != other.call.commutative) return MPI_ERR_OP;
  return one.call.bytes != other.call.bytes ? MPI_ERR_COUNT : MPI_ERR_TYPE;
}

}  // namespace

int cross_check(const Binding& binding, MPI_Comm comm) {
  const std::vector<Signature> all = allgather_values(Signature{binding.call, binding.reducer.built_in()}, comm);
  const auto difference = std::ranges::adjacent_find(all, std::not_equal_to{});
  if (difference == all.end()) return MPI_SUCCESS;
  if (rank_in(comm) == 0) {
    std::map<std::string, std::vector<int>> ranks_by_call;
    for (int rank = 0; rank < std::ssize(all); ++rank) ranks_by_call[describe(all[rank])].push_back(rank);
    std::string message = fmt::format("the ranks of {} disagree", describe_communicator(comm));
    for (const auto& [call, ranks] : ranks_by_call) message += fmt::format("\n  {}: {}", describe_ranks(ranks), call);
    print_diagnostic(message);
  }
  // Another rank's error handler must not end the job before the message is out.
  host().Barrier(comm);
  return error_class_of(difference[0], difference[1]);
}

}  // namespace topocoll
