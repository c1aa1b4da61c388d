#include <algorithm>
#include <numeric>
#include <random>

#include "catch.hpp"
#include "runtime/archive.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/profile/tally.hpp"
#include "runtime/rank_list.hpp"
#include "runtime/recording/script.hpp"
#include "topology/input_error.hpp"

using namespace topocoll;

namespace {

using Numbers32 = std::vector<std::uint32_t>;

/// Loops within loops, over few different calls.
Numbers32 random_loop_body(std::mt19937& random, int depth) {
  Numbers32 body;
  for (auto parts = 1 + random() % 3; parts > 0; --parts) {
    const Numbers32 part = depth == 0 ? Numbers32(1, random() % 4) : random_loop_body(random, depth - 1);
    for (auto turns = 1 + random() % 4; turns > 0; --turns) body.insert(body.end(), part.begin(), part.end());
  }
  return body;
}

Recording recording_from(const std::string& lines) {
  return parse_recording({"job.rec", "topocoll recording 1\n" + lines + "\nend\n"});
}

std::string refusal_of(const std::string& text) {
  try {
    parse_recording({"job.rec", text});
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

Numbers32 events_of(const Script::Part& part) {
  Numbers32 events(part.steps.size());
  std::ranges::transform(part.steps, events.begin(), &Script::Step::event);
  return events;
}

bool is_about(double value, double expected) { return std::abs(value - expected) < 1e-9; }

}  // namespace

TEST_CASE("a list of ranks reads back") {
  CHECK(format_rank_list(std::vector{0, 1, 2, 3, 9, 30, 25, 20, 7, 8}) == "0-3,9,30-20:5,7,8");
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<int> ranks(9);
    std::iota(ranks.begin(), ranks.end(), 0);
    std::shuffle(ranks.begin(), ranks.end(), random);
    ranks.resize(1 + random() % 9);
    REQUIRE(parse_rank_list(format_rank_list(ranks), 9) == ranks);
  }
}

TEST_CASE("a folded loop unfolds to the same calls, and stops growing") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Numbers32 body = random_loop_body(random, 2);
    FoldedSequence folded;
    Numbers32 all;
    std::size_t early_pieces = 0;
    for (int turn = 0; turn < 24; ++turn) {
      for (const std::uint32_t number : body) folded.append(all.emplace_back(number));
      if (turn == 11) early_pieces = folded.pieces().size();
    }
    INFO("seed " << seed);
    REQUIRE(unfolded(folded.pieces(), all.size() + 1) == all);
    CHECK(folded.pieces().size() == early_pieces);
  }
}

TEST_CASE("a recording's text reads back") {
  const std::string text =
      "topocoll recording 1\nranks 3\ncommunicator 0 2-0\ncall 0 ireduce on=0 root=2 block=48 element=24 "
      "operator=ordered\n"
      "call 1 alltoallv on=0 sends=2x8,0\nrank 0\nuses 1:5 0:70\nsequence 0 1 9@2\nomitted 4\n"
      "rank 1\nuses\nsequence\nrank 2\nuses 0:0\nsequence 0\nend\n";
  const Recording recording = parse_recording({"job.rec", text});
  CHECK(recording.calls[1].sends == std::vector<std::uint64_t>{8, 8, 0});
  CHECK(describe_omissions(recording) == "the recording had no room for 25% of the calls");
  CHECK(recording_text(archive::unpacked<Recording>(archive::packed(recording))) == text);
  for (std::size_t length = 0; length + 1 < text.size(); ++length)
    REQUIRE(refusal_of(text.substr(0, length)) != "none");
}

TEST_CASE("a faulty recording gets its line and cause") {
  const auto refusal = [](const std::string& lines) {
    return refusal_of("topocoll recording 1\nranks 3\ncommunicator 0 0,1\n" + lines + "\nend");
  };
  const std::string call = "call 0 barrier on=0\nrank 0\n";
  CHECK(refusal("communicator 1 1,1") == "job.rec:4: rank 1 is listed twice");
  CHECK(refusal("call 0 bcast on=0 root=2") == "job.rec:4: the root is '2', but must be a number from 0 to 1");
  CHECK(refusal("call 0 bcast on=1") == "job.rec:4: there is no communicator '1'");
  CHECK(refusal("call 0 scan on=0 block=9 element=8") ==
        "job.rec:4: a reduction needs an 'element' that divides its 'block'");
  CHECK(refusal(call + "uses 0\nsequence 0 5@2").starts_with("job.rec:7: a repeat's distance is '2'"));
  CHECK(refusal(call + "rank 1\nrank 2\nuses 0") == "job.rec:8: this rank is no member of the communicator of call 0");
  CHECK(refusal(call + "rank 1") == "job.rec:7: rank 2 of 3 is missing");
  CHECK(refusal_of("topocoll recording 2\n") == "job.rec:1: has format '2', and this topocoll reads format 1");
}

TEST_CASE("a script pairs the members' calls") {
  const Script script = script_for(recording_from(R"(ranks 2
      communicator 0 1,0
      call 0 alltoallv on=0 sends=1,2
      call 1 alltoallv on=0 sends=30,40
      call 2 bcast on=0 root=1 block=5
      call 3 bcast on=0 root=1 block=80
      rank 0
      uses 0 2
      sequence 0 1 8@2
      rank 1
      uses 1 3
      sequence 0 1 4@2)"),
                                   100);
  CHECK(events_of(script.parts[0]) == Numbers32{0, 1, 0, 1, 0, 1});
  CHECK(script.plot.share_of_recording == 12.0 / 16);
  CHECK(script.parts[0].exchanges.at(0).receives == std::vector<std::uint64_t>{40, 2});
  CHECK(script.plot.events[0].largest_buffer == 70);
  CHECK(script.plot.events[1].call.bytes == 5);
}

TEST_CASE("a script runs to its end, in whatever orders the ranks used their communicators") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Recording recording = recording_from(
        "ranks 3\ncommunicator 0 0,1\ncommunicator 1 1,2\ncommunicator 2 2,0\ncall 0 barrier on=0\ncall 1 barrier "
        "on=1\n"
        "call 2 barrier on=2\nrank 0\nuses 0 2\nrank 1\nuses 0 1\nrank 2\nuses 1 2");
    std::array<std::array<std::uint64_t, 3>, 3> made{};  // by rank and communicator
    for (int rank = 0; rank < 3; ++rank)
      for (Recording::Track& track = recording.tracks[rank]; track.sequence.size() < 12;)
        ++made[rank][track.uses[track.sequence.emplace_back(SequencePiece{random() % 2}).value].call];
    const Script script = script_for(recording, 100);

    std::array<std::size_t, 3> next{};
    std::array<std::uint64_t, 3> performed{};
    for (int attempt = 0; attempt < 3 * 36; ++attempt) {
      const std::vector<int>& members = script.plot.communicators[attempt % 3];
      const auto is_there = [&](int rank) {
        const std::vector<Script::Step>& steps = script.parts[rank].steps;
        return next[rank] < steps.size() && script.plot.events[steps[next[rank]].event].communicator == attempt % 3U;
      };
      if (!std::ranges::all_of(members, is_there)) continue;
      for (const int rank : members) ++next[rank];
      ++performed[attempt % 3];
    }
    for (int index = 0; index < 3; ++index) {
      REQUIRE(next[index] == script.parts[index].steps.size());
      REQUIRE(performed[index] == std::min(made[index][index], made[(index + 1) % 3][index]));
    }
  }
}

TEST_CASE("waiting ends when the awaited rank arrives") {
  const auto verdict_on = [](int root, std::initializer_list<std::pair<double, double>> times) {
    Arrivals all;
    int rank = 0;
    for (const auto& [arrival, exit] : times) {
      all.merge({{rank, 10 + rank, rank == root, arrival, exit - arrival}, static_cast<int>(times.size()), 0});
      ++rank;
    }
    return all.verdict();
  };
  const Arrivals::Verdict allreduce = verdict_on(-1, {{0, 7}, {6, 7}, {3, 7}});
  CHECK((is_about(allreduce.waiting, 3) && is_about(allreduce.working, 1) && allreduce.latecomer == 11));
  const Arrivals::Verdict late_root = verdict_on(1, {{0, 8}, {6, 7}, {50, 51}});
  CHECK((is_about(late_root.waiting, 2) && late_root.latecomer == 11));
  CHECK(verdict_on(0, {{0, 1}, {0, 3}, {50, 51}}).waiting == 0);
  CHECK(verdict_on(-1, {{0, 1}, {500, 501}}).waiting == 0);  // clocks that disagree
}

TEST_CASE("a tally's sample is small, and even over a loop") {
  Tally tally;
  for (int call = 0; call < 100'000; ++call) tally.add(call, 1, false);
  const auto odd = std::ranges::count_if(tally.samples, [](const Tally::Sample& sample) { return sample.number % 2; });
  CHECK((tally.samples.size() >= 32 && tally.samples.size() <= 64));
  CHECK(std::abs(2 * odd - std::ssize(tally.samples)) <= 8);
}

TEST_CASE("rows beyond the limit keep their calls and their time") {
  Profile profile;
  for (int row = 1; row <= 50; ++row) {
    Profile::Row& entry =
        profile.communicators[{std::to_string(row), 2}].rows[{.algorithm = row % 2 ? "native" : "ring"}];
    entry.count = 1;
    entry.seconds = row;
  }
  profile.keep_rows(10, 8);
  double rank_seconds = 0;
  std::uint64_t calls = 0;
  for (const auto& [communicator, entry] : profile.communicators)
    for (const auto& [kind, row] : entry.rows) {
      rank_seconds += row.seconds * communicator.ranks;
      calls += row.count;
    }
  CHECK((profile.communicators.size() == 11 && profile.communicators.contains({"41", 2})));
  CHECK((calls == 50 && rank_seconds == 50 * 51));
}
