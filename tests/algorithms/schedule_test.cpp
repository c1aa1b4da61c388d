#include <algorithm>
#include <map>
#include <random>

#include "algorithms/hand_written.hpp"
#include "algorithms/schedule/slice_map.hpp"
#include "algorithms/verification/mix.hpp"
#include "catch.hpp"

namespace topocoll::hand_written {
namespace {

/// So large that a few of them make `reuse_scratch` work.
constexpr std::size_t cell = std::size_t{1} << 20;
constexpr std::size_t cells = 6;

/// Runs one rank's steps on a number per cell. What arrives depends on the peer and on the place in its channel.
struct Machine {
  std::map<std::pair<Buffer, std::size_t>, std::uint64_t> memory;
  std::map<int, std::vector<std::uint64_t>> sent;
  std::map<int, int> arrived;

  Machine(Buffer input, std::size_t start) {
    for (std::size_t n = 0; n < cells; ++n) memory[{input, start + n * cell}] = n;
  }

  void perform(const Schedule& schedule, const Step& step) {
    const auto before = memory;
    const int peer = step.peers.empty() ? 0 : schedule.peers_of(step).front();
    for (std::size_t at = 0; at < step.bytes(); at += cell) {
      const auto value = [&](Slice operand) {
        return operand.empty() ? mix(peer, ++arrived[peer]) : before.at({operand.buffer, operand.offset + at});
      };
      std::uint64_t result = value(step.left);
      if (step.action == Action::send) {
        sent[peer].push_back(result);
        continue;
      }
      if (step.action != Action::receive && step.action != Action::copy) result = mix(result, value(step.right));
      memory[{step.target.buffer, step.target.offset + at}] = result;
    }
  }
};

/// Random steps that read only what has been written.
Draft random_draft(std::mt19937& random) {
  Builder b;
  std::vector<Slice> written{in(0, cells * cell)};
  const auto part_of = [&](Slice whole, std::size_t size) {
    return whole.part(random() % ((whole.size - size) / cell + 1) * cell, size);
  };
  for (int n = 0; n < 30; ++n) {
    const std::size_t size = (1 + random() % 2) * cell;
    const auto operand = [&] {
      const Slice whole = written[random() % written.size()];
      return part_of(whole.size >= size && random() % 3 != 0 ? whole : written.front(), size);
    };
    const Slice left = operand();
    const Slice right = operand();
    const Slice target = random() % 2 ? part_of(out(0, cells * cell), size) : b.scratch(size);
    if ((target.overlaps(left) && target != left) || (target.overlaps(right) && target != right)) continue;
    const int peer = 1 + static_cast<int>(random() % 3);
    switch (random() % 7) {
      case 0: b.recv(peer, target); break;
      case 1: b.copy(target, left); break;
      case 2: b.reduce(target, left, right); break;
      case 3: b.reduce(target, from(peer), right); break;
      case 4: b.reduce(target, left, from(peer)); break;
      case 5: b.next_round(); [[fallthrough]];
      default: b.send(peer, left); continue;
    }
    written.push_back(target);
  }
  return std::move(b).take();
}

/// An order that keeps to the prerequisites and to the order on each channel, and is otherwise random.
std::vector<int> random_order(const Schedule& schedule, std::mt19937& random) {
  std::multimap<std::size_t, int> by_time;
  std::vector<std::size_t> times;
  std::map<std::pair<bool, int>, std::size_t> channel_times;
  for (const Step& step : schedule.steps) {
    std::size_t& channel_time = channel_times[{step.arrives(), step.peers.empty() ? 0 : schedule.peers_of(step)[0]}];
    std::size_t time = step.peers.empty() ? 0 : channel_time;
    for (const int earlier : schedule.prerequisites_of(step)) time = std::max(time, times[earlier]);
    channel_time = time + (std::size_t{1} << random() % 20);
    by_time.emplace(channel_time, times.size());
    times.push_back(channel_time);
  }
  std::vector<int> order;
  for (const auto& [time, index] : by_time) order.push_back(index);
  return order;
}

TEST_CASE("a finished schedule, in any allowed order, does what its draft says") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Draft draft = random_draft(random);
    Machine expected(Buffer::input, 0);
    for (const Step& step : draft.steps) expected.perform(draft, step);

    const bool in_place = seed % 3 != 0;
    const Overlay starts = in_place ? Overlay{random() % 3 * cell, random() % 3 * cell} : Overlay{};
    const Schedule schedule =
        finish(draft, {in_place ? std::optional(starts) : std::nullopt, [](int peer) { return peer != 1; }});
    Machine actual(in_place ? Buffer::output : Buffer::input, starts.input);
    for (const int index : random_order(schedule, random)) actual.perform(schedule, schedule.steps[index]);

    CHECK(actual.sent == expected.sent);
    for (const auto& [address, value] : expected.memory)
      if (address.first == Buffer::output)
        CHECK(actual.memory.at({Buffer::output, starts.output + address.second}) == value);
  }
}

std::vector<Action> actions_of(const Schedule& schedule) {
  std::vector<Action> actions;
  for (const Step& step : schedule.steps) actions.push_back(step.action);
  return actions;
}

TEST_CASE("in place, an exchange is staged and the copy of a rank's own block vanishes") {
  const auto exchange = [](Builder& b, int rank) {
    b.send(1 - rank, in(8UL * (1 - rank)));
    b.recv(1 - rank, out(8UL * (1 - rank)));
    b.copy(out(8UL * rank), in(8UL * rank));
  };
  for (const Share share : {Share::none, Share::all}) {
    const Problem problem = problem_of({.collective = Collective::alltoall, .in_place = share}, 2);
    const std::vector<Schedule> schedules = schedules_of(problem, exchange);
    CHECK(actions_of(schedules[0]) == std::vector{Action::send, Action::receive, Action::copy});
    CHECK(schedules[0].steps[1].target.buffer == (share == Share::all ? Buffer::scratch : Buffer::output));
    CHECK(verify(problem, schedules).traffic.copied_bytes == 8);
  }
}

TEST_CASE("scratch is reused only once there is much of it") {
  const auto scratch_for = [](int rounds) {
    Builder b;
    for (int round = 0; round < rounds; ++round, b.next_round()) b.reduce(out(0, cell), out(0, cell), from(1));
    return finish(std::move(b).take(), {}).scratch_bytes;
  };
  CHECK(scratch_for(4) == 4 * cell);
  CHECK(scratch_for(1000) == 8 * cell);
}

TEST_CASE("idle pieces of scratch join to make room for a larger one") {
  Builder b;
  for (std::size_t size = 1; size <= 12; ++size, b.next_round()) b.recv(1, b.scratch(size * cell));
  const Schedule schedule = finish(std::move(b).take(), {});
  CHECK(schedule.scratch_bytes == 12 * cell);
}

TEST_CASE("many steps after many others need few links") {
  Builder b;
  for (int peer = 1; peer <= 100; ++peer) b.await(peer);
  b.after(b.rounds_since(0));
  for (int peer = 1; peer <= 100; ++peer) b.signal(peer);
  const Schedule schedule = finish(std::move(b).take(), {});
  CHECK(schedule.prerequisites.size() == 200);
}

TEST_CASE("a slice map holds what an array would") {
  std::mt19937 random(1);
  SliceMap<int> map;
  std::vector<int> array(40);
  for (int n = 1; n < 300; ++n) {
    const Slice changed = out(random() % 30, random() % 10);
    const auto first = array.begin() + static_cast<int>(changed.offset);
    std::fill_n(first, changed.size, n % 3);
    map.assign(changed, n % 3);
    std::vector<int> found;
    map.read(out(0, array.size()), [&](Slice run, int value) { found.insert(found.end(), run.size, value); });
    REQUIRE(found == array);
    CHECK(map.any(changed) == (!changed.empty() && n % 3 != 0));
    CHECK_FALSE(map.any({Buffer::scratch, 0, 40}));
  }
}

}  // namespace
}  // namespace topocoll::hand_written
