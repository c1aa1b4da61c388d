#include "algorithms/compose/courier.hpp"
#include "algorithms/compose/nesting.hpp"
#include "algorithms/compose/personal.hpp"

namespace topocoll {
namespace {

/// The distances below `size` that have this digit at the place of value `place`.
std::vector<int> distances_with(int digit, long place, int radix, int size) {
  std::vector<int> distances;
  for (long first = digit * place; first < size; first += place * radix)
    for (long distance = first; distance < std::min<long>(first + place, size); ++distance)
      distances.push_back(static_cast<int>(distance));
  return distances;
}

/// A block covers its distance one digit a round. `slots` tracks where each lies, so no rotation is ever copied.
void bruck_alltoall(Builder& b, const Task& task) {
  const Team team = Nesting(task).team(task.rank);
  const int radix = std::max(task.parameters.radix, 2);
  const Blocks in = blocks_in(Buffer::input, task);
  const Blocks out = blocks_in(Buffer::output, task);
  Courier courier(b, task.rank);
  Parcels slots;
  for (int distance = 0; distance < team.size(); ++distance) slots.push_back(in[team.rank(team.ahead(distance))]);
  const auto home_of = [&](int distance) { return out[team.rank(team.behind(distance))]; };

  for (long place = 1; place < team.size(); place *= radix, b.next_round())
    for (int digit = 1; digit < radix && digit * place < team.size(); ++digit) {
      const std::vector<int> moving = distances_with(digit, place, radix, team.size());
      Parcels parcels;
      for (const int distance : moving) parcels.push_back(slots[distance]);
      courier.send(team.rank(team.ahead(moving.front())), parcels);

      const int sender = team.rank(team.behind(moving.front()));
      if (moving.size() == 1)
        b.recv(sender, parcels[0] = home_of(moving.front()));
      else
        parcels = courier.receive(sender, std::vector(moving.size(), in[0].size));
      for (std::size_t n = 0; n < moving.size(); ++n) slots[moving[n]] = parcels[n];
    }
  for (int distance = 0; distance < team.size(); ++distance) b.copy(home_of(distance), slots[distance]);
}

Cost bruck_alltoall_cost(const Scenario& scenario, const Pricing& pricing) {
  const Nesting nesting(scenario);
  const int ranks = scenario.size();
  const int radix = std::max(scenario.parameters.radix, 2);
  const double block = priced_block(scenario);
  Cost cost = (radix < ranks ? ranks : 1) * pricing.copy(block);
  for (long place = 1; place < ranks; place *= radix) {
    const int messages = static_cast<int>(std::min<long>(radix - 1, (ranks - 1) / place));
    const long staying = ranks / (place * radix) * place + std::min(ranks % (place * radix), place);
    const auto blocks = static_cast<double>(ranks - staying);
    cost += pricing.round(nesting.shift(static_cast<int>(place), blocks * block / messages, messages));
    if (blocks > messages) cost += blocks * pricing.copy(block);
  }
  return cost;
}

}  // namespace

Entries bruck_alltoall_entries() {
  return {{.name = "bruck",
           .collective = Collective::alltoall,
           .summary = "In round j a block moves ahead by digit j of its distance, written in base k.",
           .source = "Bruck's index algorithm",
           .rounds = "⌈log_k p⌉",
           .bytes = "about n (k − 1)/k a round",
           .parameters = {Parameter::radix},
           .cost = bruck_alltoall_cost,
           .emit = bruck_alltoall}};
}

}  // namespace topocoll
