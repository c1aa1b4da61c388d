#include "algorithms/compose/patterns.hpp"

#include <bit>
#include <utility>

#include "algorithms/compose/follow.hpp"

namespace topocoll {
namespace {

bool gathers_blocks(Collective collective) {
  return collective == Collective::allgather || collective == Collective::allgatherv;
}

bool scatters_blocks(Collective collective) {
  return collective == Collective::reduce_scatter_block || collective == Collective::reduce_scatter;
}

bool runs_backwards(Collective collective) { return collective == Collective::reduce || scatters_blocks(collective); }

/// The extents, by rank, of blocks that vary; none if they are equal.
std::span<const Extent> varying_blocks(const Task& task) {
  if (task.call.collective == Collective::allgatherv) return task.layout.output;
  if (task.call.collective == Collective::reduce_scatter) return task.layout.input;
  return {};
}

std::vector<std::size_t> bounds_by_position(std::span<const Extent> blocks, const Nesting& nesting) {
  std::vector<std::size_t> bounds{0};
  for (int position = 0; position < std::ssize(blocks); ++position)
    bounds.push_back(bounds.back() + blocks[nesting.rank_at(position)].size);
  return bounds;
}

/// Where the buffer that has a block for every rank keeps them.
std::vector<Keeping> all_blocks(const Bearings& at, Buffer buffer) {
  const auto varying = varying_blocks(at.task);
  const Slice whole{buffer, 0, at.blocks.whole().size};
  if (varying.empty() && at.nesting.in_rank_order()) return {{0, whole}};
  const Blocks by_rank = varying.empty() ? Blocks(whole, at.task.size()) : Blocks(buffer, varying);
  std::vector<Keeping> keepings;
  keepings.reserve(by_rank.count());
  for (int position = 0; position < by_rank.count(); ++position)
    keepings.push_back({at.blocks[position].offset, by_rank[at.rank_at(position)]});
  return keepings;
}

Storage storage_for(const Bearings& at) {
  using List = std::vector<Keeping>;
  const Collective collective = at.task.call.collective;
  const std::size_t bytes = at.blocks.whole().size;
  const Extent mine = at.blocks[at.position];
  const auto own_block = [&](Buffer buffer) { return List{{mine.offset, {buffer, 0, mine.size}}}; };
  const auto whole = [&](Buffer buffer) { return List{{0, {buffer, 0, bytes}}}; };
  const auto at_root = [&](Buffer buffer) { return at.position == at.root ? whole(buffer) : List{}; };

  if (gathers_blocks(collective)) return {bytes, own_block(Buffer::input), all_blocks(at, Buffer::output)};
  if (scatters_blocks(collective)) return {bytes, all_blocks(at, Buffer::input), own_block(Buffer::output)};
  if (collective == Collective::reduce) return {bytes, whole(Buffer::input), at_root(Buffer::output)};
  if (collective == Collective::allreduce) return {bytes, whole(Buffer::input), whole(Buffer::output)};
  return {bytes, at_root(Buffer::output), whole(Buffer::output)};
}

}  // namespace

void with_bearings(const Task& task, const std::function<void(const Bearings&)>& emit) {
  const Nesting nesting(task);
  const std::vector<std::size_t> bounds = bounds_by_position(varying_blocks(task), nesting);
  const std::size_t unit = task.call.element;
  const Cut blocks = bounds.size() > 1 ? Cut(bounds, unit) : Cut({0, task.call.bytes}, task.size(), unit);
  emit({task, nesting, nesting.position_of(task.rank), nesting.position_of(task.call.root), blocks});
}

Emit following(RouteOf route_of, Parameters pinned) {
  return [route_of = std::move(route_of), pinned](Builder& builder, const Task& task) {
    with_bearings({pinning(task, pinned), task.rank, task.layout},
                  [&](const Bearings& at) { follow(builder, route_of(at), storage_for(at)); });
  };
}

Emit spreading(RouteOf route_of, Parameters pinned) {
  return following(
      [route_of = std::move(route_of)](const Bearings& at) { return as_needed(at.task.call.collective, route_of(at)); },
      pinned);
}

Route as_needed(Collective collective, Route route) {
  if (collective == Collective::allreduce) return then(reversed(route), route);
  if (runs_backwards(collective)) return reversed(std::move(route));
  return route;
}

Cost as_needed(const Scenario& scenario, const Pricing& pricing, const Volley& volley) {
  const Collective collective = scenario.call.collective;
  if (collective == Collective::allreduce) return pricing.round_back(volley, true) + pricing.round(volley);
  return runs_backwards(collective) ? pricing.round_back(volley, true) : pricing.round(volley);
}

Cost copied_only(const Scenario& scenario, const Pricing& pricing, const Volley& volley) {
  return runs_backwards(scenario.call.collective) ? pricing.round_back(volley, false) : pricing.round(volley);
}

Cost block_copies(const Scenario& scenario, const Pricing& pricing, bool reorders) {
  const Collective collective = scenario.call.collective;
  const double block = scenario.bytes() / scenario.size();
  if (reorders && (gathers_blocks(collective) || scatters_blocks(collective)))
    return scenario.size() * pricing.copy(block);
  return gathers_blocks(collective) ? pricing.copy(block) : Cost{};
}

double bytes_of_blocks(const Scenario& scenario, int count) {
  const double largest = std::max(scenario.bytes() / scenario.size(), static_cast<double>(scenario.call.largest_block));
  return count <= 1 ? largest : largest + (scenario.bytes() - largest) * (count - 1) / (scenario.size() - 1);
}

int segment_count(const Scenario& scenario) {
  const int asked = or_else(scenario.parameters.segments, 1);
  const std::size_t length = scenario.call.bytes / asked;
  const std::size_t power = std::bit_ceil(length);
  const bool is_just_short = power >= 4096 && 9 * length >= 8 * power;
  return is_just_short ? std::max(1, static_cast<int>(scenario.call.bytes / power)) : asked;
}

bool fits_scratch(const Scenario& scenario, double arriving_bytes) {
  const Collective collective = scenario.call.collective;
  return (collective != Collective::reduce && collective != Collective::allreduce) || arriving_bytes <= slab_bytes;
}

}  // namespace topocoll
