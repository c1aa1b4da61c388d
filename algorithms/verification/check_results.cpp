#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "algorithms/verification/checks.hpp"
#include "algorithms/verification/mix.hpp"

namespace topocoll {
namespace {

class ResultChecker {
 public:
  ResultChecker(const Problem& problem, const Dataflow& dataflow) : problem_(problem), dataflow_(dataflow) {}

  /// Gives a fingerprint of the expressions in the rank's output.
  std::uint64_t check_output(int rank) {
    std::uint64_t fingerprint = 0;
    for (const Expectation& expected : expected_results(problem_, rank)) {
      dataflow_.read(rank, expected.slice, pieces_);
      std::size_t at = 0;
      for (const Piece& piece : pieces_) {
        check_piece(rank, {expected.slice.part(at, piece.size), expected.ranks, expected.origin + at}, piece);
        fingerprint = mix(mix(fingerprint, piece.size), dataflow_.expressions().fingerprint(piece.expression));
        at += piece.size;
      }
      if (problem_.call.collective == Collective::allreduce) check_agreement(rank, expected.slice);
    }
    return fingerprint;
  }

 private:
  [[noreturn]] void fail(FlawKind kind, int rank, Slice slice, const std::string& cause) const {
    throw Flaw(kind, fmt::format("{} leaves {} {}", dataflow_.describe_writer(rank, slice), describe(slice), cause));
  }

  void check_piece(int rank, const Expectation& expected, const Piece& piece) {
    if (piece.expression == Piece::unwritten) fail(FlawKind::unwritten, rank, expected.slice, "unwritten");
    if (dataflow_.expressions().ordered_ranks(piece.expression) != expected.ranks &&
        complete_.emplace(piece.expression, expected.ranks).second)
      check_operands(rank, expected, dataflow_.expressions().operands(piece.expression));
    if (piece.origin != expected.origin)
      fail(FlawKind::misplaced, rank, expected.slice,
           fmt::format("with the input from byte {} on, in place of byte {}", piece.origin, expected.origin));
  }

  /// For operands that are not simply the expected ranks in order.
  void check_operands(int rank, const Expectation& expected, const std::vector<int>& operands) const {
    const auto fail_for = [&](const char* words, int operand) {
      fail(FlawKind::contributions, rank, expected.slice, fmt::format("{} of rank {}", words, operand));
    };
    std::vector<bool> seen(problem_.ranks());
    for (const int operand : operands) {
      if (operand < expected.ranks.first || operand >= expected.ranks.end) fail_for("with the unwanted data", operand);
      if (seen[operand]) fail_for("with a second contribution", operand);
      seen[operand] = true;
    }
    for (int operand = expected.ranks.first; operand < expected.ranks.end; ++operand)
      if (!seen[operand]) fail_for("without the contribution", operand);
    if (problem_.call.commutative) return;
    const auto early = std::is_sorted_until(operands.begin(), operands.end());
    fail(FlawKind::operand_order, rank, expected.slice,
         fmt::format("with rank {} to the left of rank {}", early[-1], early[0]));
  }

  void check_agreement(int rank, Slice output) {
    if (rank == 0) of_rank_zero_ = pieces_;
    std::size_t at = 0;
    for (std::size_t n = 0; n < pieces_.size(); at += pieces_[n++].size)
      if (pieces_[n].expression != of_rank_zero_[n].expression || pieces_[n].size != of_rank_zero_[n].size)
        fail(FlawKind::ranks_disagree, rank, output.part(at, pieces_[n].size),
             "reduced in another order than on rank 0, so that the bits may differ");
  }

  const Problem& problem_;
  const Dataflow& dataflow_;
  std::vector<Piece> pieces_;
  std::vector<Piece> of_rank_zero_;
  std::set<std::pair<int, Run>> complete_;  // expressions known to hold each of these ranks once
};

}  // namespace

std::uint64_t check_results(const Problem& problem, const Dataflow& dataflow) {
  ResultChecker checker(problem, dataflow);
  std::uint64_t fingerprint = 0;
  for (int rank = 0; rank < problem.ranks(); ++rank) fingerprint = mix(fingerprint, checker.check_output(rank));
  return fingerprint;
}

}  // namespace topocoll
