#include "algorithms/compose/follow.hpp"
#include "algorithms/compose/personal.hpp"
#include "algorithms/compose/trees.hpp"

namespace topocoll {
namespace {

/// One rank's branch of the tree. Its vector holds the blocks of the positions that it leads, and no others.
class Branch {
 public:
  explicit Branch(const Task& task)
      : nesting(task),
        me(nesting.position_of(task.rank)),
        root_(nesting.position_of(task.call.root)),
        splits_(nesting.splits(me)) {
    const auto led = std::ranges::find(splits_, me, [&](const Split& split) { return led_by(root_)(split.whole()); });
    positions = led == splits_.end() ? Run{me, me + 1} : led->whole();
  }

  Route scatter(const Cut& blocks) const {
    const auto leader_of = led_by(root_);
    Route route;
    for (const Split& split : splits_) {
      const int round = route.rounds++;
      const int leader = leader_of(split.whole());
      if (leader != me && split[split.mine()] == positions)
        route.receive(round, nesting.rank_at(leader), blocks.whole());
      for (int step = 1; leader == me && step < split.parts(); ++step) {
        const Run part = split[(split.mine() + step) % split.parts()];
        route.send(round, nesting.rank_at(part.first),
                   blocks.run(part.first - positions.first, part.end - positions.first));
      }
    }
    return route;
  }

  Nesting nesting;
  int me;
  Run positions;

 private:
  int root_;
  std::vector<Split> splits_;
};

/// Gathers each branch's block sizes. The root knows them all.
std::size_t gather_branch_counts(Builder& b, const Task& task) {
  if (task.rank == task.call.root) return 0;
  const Branch branch(task);
  const Slice counts{Buffer::output, 0, size_of(branch.positions) * count_bytes};
  Route route = reversed(branch.scatter(Cut({0, counts.size}, size_of(branch.positions), count_bytes)));
  std::erase_if(route.legs, [&](const Leg& leg) { return leg.peer == task.call.root; });
  const Slice own = counts.part(0, count_bytes);
  b.copy(own, {Buffer::input, 0, count_bytes});
  follow(b, route, {counts.size, {{0, own}}, {{0, counts}}});
  return size_of(branch.positions);
}

/// Where the blocks that vary lie in the branch's vector.
std::vector<std::size_t> relayed_bounds(const Task& task, const Branch& branch, Buffer of_root) {
  std::vector<std::size_t> bounds{0};
  for (int index = 0; index < size_of(branch.positions); ++index) {
    const std::size_t size = task.rank == task.call.root ? blocks_in(of_root, task)[branch.nesting.rank_at(index)].size
                                                         : task.layout.counts[index];
    bounds.push_back(bounds.back() + (is_relayed(task, size) ? size : 0));
  }
  return bounds;
}

std::vector<Keeping> relayed_blocks(const Task& task, const Nesting& nesting, const Cut& blocks, Buffer buffer) {
  if (has_common_size(task.call.collective) && nesting.in_rank_order()) return {{0, {buffer, 0, task.call.bytes}}};
  const Blocks by_rank = blocks_in(buffer, task);
  std::vector<Keeping> keepings;
  keepings.reserve(task.size());
  for (int position = 0; position < task.size(); ++position)
    keepings.push_back({blocks[position].offset, by_rank[nesting.rank_at(position)].part(0, blocks[position].size)});
  return keepings;
}

void move_long_blocks(Builder& b, const Task& task, Buffer of_root, Slice mine) {
  const auto move = [&](int peer, Slice block) {
    if (is_relayed(task, block.size)) return;
    if (peer == task.rank) return gathers(task) ? b.copy(block, mine) : b.copy(mine, block);
    block.buffer == Buffer::input ? b.send(peer, block) : b.recv(peer, block);
  };
  if (task.rank != task.call.root) return move(task.call.root, mine);
  for (int rank = 0; rank < task.size(); ++rank) move(rank, blocks_in(of_root, task)[rank]);
}

/// A gather is the scatter reversed.
void tree_scatter(Builder& b, const Task& task) {
  const Branch branch(task);
  const bool varying = has_varying_counts(task.call.collective);
  const Buffer of_root = gathers(task) ? Buffer::output : Buffer::input;
  const Slice mine = block_in(gathers(task) ? Buffer::input : Buffer::output, task);
  const std::vector<std::size_t> bounds = varying ? relayed_bounds(task, branch, of_root) : std::vector<std::size_t>{};
  const int width = size_of(branch.positions);
  const Cut blocks = varying ? Cut(bounds, 1) : Cut({0, mine.size * width}, width, 1);

  const Extent own = blocks[branch.me - branch.positions.first];
  Storage storage{blocks.whole().size, {}, {{own.offset, mine.part(0, own.size)}}};
  if (task.rank == task.call.root) storage.sources = relayed_blocks(task, branch.nesting, blocks, of_root);
  if (gathers(task)) std::swap(storage.sources, storage.sinks);
  Route route = branch.scatter(blocks);
  // One round at a time, or the nearest children would take bandwidth from those with most still to do.
  route.window = gathers(task) ? 0 : 1;
  follow(b, gathers(task) ? reversed(route) : route, storage);
  if (varying) move_long_blocks(b, task, of_root, mine);
}

Cost tree_scatter_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const double block = priced_block(scenario);
  const bool varying = has_varying_counts(scenario.call.collective);
  Cost cost = (nesting.in_rank_order() ? 1 : scenario.size()) * pricing.copy(block);
  for (const Stage& stage : nesting.stages()) {
    Volley volley = nesting.fan_out(stage, block * stage.part);
    // Only the largest part is that long.
    volley.bytes = std::max(block * (stage.size - stage.smallest) / (stage.parts - 1), volley.bytes / 2);
    cost += scatter_or_gather_round(scenario, pricing, volley);
    if (stage.size == scenario.size()) continue;
    cost += pricing.copy(block);
    volley.bytes = 1.0 * count_bytes * stage.part;
    if (varying) cost += pricing.round(volley);
  }
  return varying ? cost + replanning(pricing, scenario.size()) : cost;
}

Entries scattering_by_tree(Algorithm algorithm, Parameters pinned) {
  using enum Collective;
  const auto pin = [=](const Task& task) { return Task{pinning(task, pinned), task.rank, task.layout}; };
  algorithm.bytes = "n (p − 1)/p";
  algorithm.cost = [=](const Scenario& scenario, const Pricing& pricing) {
    return tree_scatter_cost(pinning(scenario, pinned), pricing);
  };
  algorithm.emit = [=](Builder& b, const Task& task) { tree_scatter(b, pin(task)); };
  const Entries for_equal_counts = serving({scatter, gather}, algorithm);
  algorithm.emit_counts = [=](Builder& b, const Task& task) { return gather_branch_counts(b, pin(task)); };
  return for_equal_counts + serving({scatterv, gatherv}, algorithm);
}

}  // namespace

Entries tree_scatter_entries() {
  return scattering_by_tree(
             {.name = "binomial",
              .summary = "A k-nomial tree in rank order, in which each rank handles its branch's blocks.",
              .source = "Chan, Heimlich, Purkayastha and van de Geijn 2004, here for any k",
              .rounds = "⌈log_k p⌉, after one fewer of counts where they vary",
              .parameters = {Parameter::radix}},
             {.levels = Levels::blind}) +
         scattering_by_tree(
             {.name = "hierarchical",
              .summary = "A k-nomial tree over each level in turn, with the blocks of a domain in one message.",
              .source = "Classic",
              .rounds = "⌈log_k w⌉ for each level of width w, and the same for counts",
              .parameters = {Parameter::levels, Parameter::radix, Parameter::node_radix}},
             {});
}

}  // namespace topocoll
