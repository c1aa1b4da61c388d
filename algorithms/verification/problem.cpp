#include "algorithms/verification/problem.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "algorithms/verification/mix.hpp"

namespace topocoll {
namespace {

/// Who gives what to whom, whatever the counts.
enum class Pattern : std::uint8_t { barrier, bcast, reduce, reduce_scatter, gather, scatter, alltoall };

Pattern pattern_of(Collective collective) {
  using enum Collective;
  switch (collective) {
    case barrier: return Pattern::barrier;
    case bcast:
    case multicast: return Pattern::bcast;
    case reduce:
    case allreduce:
    case scan:
    case exscan: return Pattern::reduce;
    case reduce_scatter_block:
    case reduce_scatter: return Pattern::reduce_scatter;
    case allgather:
    case allgatherv:
    case gather:
    case gatherv: return Pattern::gather;
    case scatter:
    case scatterv: return Pattern::scatter;
    case alltoall:
    case alltoallv:
    case alltoallw: break;
  }
  return Pattern::alltoall;
}

bool only_root_has_output(Collective collective) {
  return is_one_of(collective, {Collective::reduce, Collective::gather, Collective::gatherv});
}

class BufferMaker {
 public:
  BufferMaker(const ProblemShape& shape, int ranks)
      : shape_(shape),
        ranks_(ranks),
        varying_(shape.seed != 0 && has_varying_counts(shape.collective)),
        scattered_(varying_ && shape.collective != Collective::reduce_scatter) {}

  RankBuffers buffers_of(int rank) const {
    const bool is_root = rank == shape_.root;
    const bool has_output = is_root || !only_root_has_output(shape_.collective);
    const std::vector<Extent> own{{0, block_bytes(rank, 0)}};
    const auto of_each = [&](int peer) { return block_bytes(peer, 0); };
    switch (pattern_of(shape_.collective)) {
      case Pattern::barrier: return {};
      case Pattern::bcast: return {is_root ? own : std::vector<Extent>{}, own};
      case Pattern::reduce: return has_output ? RankBuffers{own, own, overlay(rank, {})} : RankBuffers{own, {}};
      case Pattern::reduce_scatter: return {lay_out(rank, of_each), own, overlay(rank, {})};
      case Pattern::gather: {
        if (!has_output) return {own, {}};
        const std::vector<Extent> all = lay_out(rank, of_each);
        return {own, all, overlay(rank, {.input = all[rank].offset})};
      }
      case Pattern::scatter: {
        if (!is_root) return {{}, own};
        const std::vector<Extent> all = lay_out(rank, of_each);
        return {all, own, overlay(rank, {.output = all[rank].offset})};
      }
      case Pattern::alltoall: break;
    }
    const std::vector<Extent> sent = lay_out(rank, [&](int peer) { return pair_bytes(rank, peer); });
    if (const auto in_place = overlay(rank, {})) return {sent, sent, in_place};
    return {sent, lay_out(ranks_ + rank, [&](int peer) { return pair_bytes(peer, rank); })};
  }

 private:
  std::optional<Overlay> overlay(int rank, Overlay starts) const {
    return is_picked(shape_.in_place, shape_.seed, rank) ? std::optional(starts) : std::nullopt;
  }

  /// Varying counts are often zero, and now and then far above the rest.
  std::size_t block_bytes(int first, int second) const {
    if (!varying_) return shape_.count * shape_.element;
    const std::uint64_t dice = mix(mix(shape_.seed, first), second);
    if (dice % 4 == 0) return 0;
    const std::size_t most = (dice % 16 == 1 ? 16 : 2) * shape_.count;
    return (dice >> 8) % (most + 1) * shape_.element;
  }

  /// Some ranks send nothing at all. In place, a pair exchanges equal amounts.
  std::size_t pair_bytes(int sender, int receiver) const {
    const auto is_silent = [&](int rank) { return varying_ && mix(shape_.seed + 1, rank) % 5 == 0; };
    if (is_silent(sender)) return 0;
    if (shape_.in_place == Share::none) return block_bytes(sender, receiver);
    return is_silent(receiver) ? 0 : block_bytes(std::min(sender, receiver), std::max(sender, receiver));
  }

  /// Half of the buffers with displacements have their blocks out of order and apart.
  template <class BytesOf>
  std::vector<Extent> lay_out(int buffer, BytesOf bytes_of) const {
    std::minstd_rand random(mix(shape_.seed, buffer));
    const bool disordered = scattered_ && random() % 2 == 0;
    std::vector<int> order(ranks_);
    std::iota(order.begin(), order.end(), 0);
    if (disordered) std::shuffle(order.begin(), order.end(), random);
    std::vector<Extent> extents(ranks_);
    std::size_t offset = 0;
    for (const int peer : order) {
      if (disordered) offset += random() % 3 * shape_.element;
      extents[peer] = {offset, bytes_of(peer)};
      offset += extents[peer].size;
    }
    return extents;
  }

  ProblemShape shape_;
  int ranks_;
  bool varying_;
  bool scattered_;
};

std::size_t total_bytes(const std::vector<Extent>& extents) {
  std::size_t bytes = 0;
  for (const Extent& extent : extents) bytes += extent.size;
  return bytes;
}

Run reduced_ranks(const Problem& problem, int rank) {
  if (problem.call.collective == Collective::scan) return {0, rank + 1};
  return {0, problem.call.collective == Collective::exscan ? rank : problem.ranks()};
}

}  // namespace

bool is_picked(Share share, unsigned seed, int item) {
  return share == Share::all || (share == Share::some && mix(~seed, item) % 2 == 0);
}

Problem make_problem(const ProblemShape& shape, std::vector<Place> places) {
  Problem problem{{shape.collective, shape.commutative, shape.root, 0, shape.element}, std::move(places), {}};
  const BufferMaker maker(shape, problem.ranks());
  for (int rank = 0; rank < problem.ranks(); ++rank) problem.buffers.push_back(maker.buffers_of(rank));
  const RankBuffers& root = problem.buffers[shape.root];
  if (has_common_size(shape.collective))
    problem.call.bytes = std::max(total_bytes(root.input), total_bytes(root.output));
  return problem;
}

std::vector<Expectation> expected_results(const Problem& problem, int rank) {
  const Pattern pattern = pattern_of(problem.call.collective);
  const int root = problem.call.root;
  const auto block_for_me = [&](int owner) { return problem.buffers[owner].input[rank].offset; };
  const Slice start = output_start(problem, rank);
  std::vector<Expectation> results;
  int block = 0;
  for (const Extent& extent : problem.buffers[rank].output) {
    const Slice slice = start.part(extent.offset, extent.size);
    switch (pattern) {
      case Pattern::barrier: break;
      case Pattern::bcast: results.push_back({slice, {root, root + 1}, 0}); break;
      case Pattern::reduce: results.push_back({slice, reduced_ranks(problem, rank), 0}); break;
      case Pattern::reduce_scatter: results.push_back({slice, {0, problem.ranks()}, block_for_me(rank)}); break;
      case Pattern::gather: results.push_back({slice, {block, block + 1}, 0}); break;
      case Pattern::scatter: results.push_back({slice, {root, root + 1}, block_for_me(root)}); break;
      case Pattern::alltoall: results.push_back({slice, {block, block + 1}, block_for_me(block)}); break;
    }
    ++block;
  }
  std::erase_if(results, [](const Expectation& result) { return result.ranks.empty(); });
  return results;
}

Slice input_start(const Problem& problem, int rank) {
  if (pattern_of(problem.call.collective) == Pattern::bcast) return {Buffer::output};
  const std::optional<Overlay>& in_place = problem.buffers[rank].in_place;
  return in_place ? Slice{Buffer::output, in_place->input} : Slice{Buffer::input};
}

Slice output_start(const Problem& problem, int rank) {
  return {Buffer::output, problem.buffers[rank].in_place.value_or(Overlay{}).output};
}

bool may_write_output(const Problem& problem, int rank) {
  const Pattern pattern = pattern_of(problem.call.collective);
  if (pattern == Pattern::bcast) return rank != problem.call.root;
  if (pattern == Pattern::scatter) return !problem.buffers[rank].in_place;
  return problem.call.collective != Collective::exscan || rank != 0;
}

}  // namespace topocoll
