#include "algorithms/verification/verifier.hpp"

#include "algorithms/verification/checks.hpp"

namespace topocoll {
namespace {

Execution checked_execution(const Problem& problem, Schedules schedules) {
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    check_steps(problem, schedules, rank);
    check_races(schedules, rank);
  }
  return Execution(schedules);
}

/// One of the numbers in a first stage's input.
std::uint64_t block_size(const RankBuffers& buffers, std::size_t index) {
  return index < buffers.input.size() ? buffers.input[index].size : buffers.output[index - buffers.input.size()].size;
}

}  // namespace

Proof verify(const Problem& problem, Schedules schedules) {
  const Execution execution = checked_execution(problem, schedules);
  if (problem.call.collective == Collective::barrier) check_barrier(execution);
  return {count_traffic(execution, problem.places), check_results(problem, Dataflow(problem, execution))};
}

std::vector<std::vector<std::uint64_t>> gather_counts(const Problem& problem, Schedules schedules,
                                                      std::span<const std::size_t> counts_of_rank) {
  Problem stage{{.collective = Collective::alltoallv, .element = count_bytes}, problem.places, {}};
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    const std::size_t blocks = problem.buffers[rank].input.size() + problem.buffers[rank].output.size();
    stage.buffers.push_back({{{0, blocks * count_bytes}}, {{0, counts_of_rank[rank] * count_bytes}}});
  }
  const Dataflow dataflow(stage, checked_execution(stage, schedules));

  std::vector<std::vector<std::uint64_t>> counts(problem.ranks());
  std::vector<Piece> pieces;
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    const Slice output{Buffer::output, 0, counts_of_rank[rank] * count_bytes};
    dataflow.read(rank, output, pieces);
    for (const Piece& piece : pieces) {
      if (piece.expression == Piece::unwritten || piece.expression >= problem.ranks())
        throw Flaw(FlawKind::unwritten, dataflow.describe_writer(rank, output) + " leaves something other than counts");
      for (std::size_t at = piece.origin; at < piece.origin + piece.size; at += count_bytes)
        counts[rank].push_back(block_size(problem.buffers[piece.expression], at / count_bytes));
    }
  }
  return counts;
}

}  // namespace topocoll
