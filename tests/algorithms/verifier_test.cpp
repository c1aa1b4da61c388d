#include "algorithms/hand_written.hpp"
#include "catch.hpp"

namespace topocoll::hand_written {
namespace {

using enum Collective;

void require_flaw(const Problem& problem, Schedules schedules, FlawKind kind, const std::string& words) {
  try {
    verify(problem, schedules);
  } catch (const Flaw& flaw) {
    INFO(flaw.what());
    CHECK(flaw.kind() == kind);
    CHECK(std::string(flaw.what()).find(words) != std::string::npos);
    return;
  }
  FAIL("accepted, though it should be rejected with: " << words);
}

void require_flaw(const Problem& problem, const Program& program, FlawKind kind, const std::string& words) {
  require_flaw(problem, schedules_of(problem, program), kind, words);
}

void ordered_pair_allreduce(Builder& b, int rank) {
  b.send(1 - rank, in());
  if (rank == 0) b.reduce(out(), in(), from(1));
  if (rank == 1) b.reduce(out(), from(0), in());
}

void chain_bcast(Builder& b, int rank, int ranks) {
  if (rank > 0) b.recv(rank - 1, out());
  b.next_round();
  if (rank + 1 < ranks) b.send(rank + 1, out());
}

/// Rank 0 reduces what the given ranks send, in that order.
Program reduce_from(const std::vector<int>& senders) {
  return [=](Builder& b, int rank) {
    if (rank == 0) b.copy(out(), in());
    for (const int sender : senders) {
      if (rank == sender) b.send(0, in());
      if (rank == 0) b.reduce(out(), out(), from(sender));
    }
  };
}

TEST_CASE("the verifier accepts right schedules and counts their traffic") {
  const Problem problem = problem_of({bcast}, 6);
  const Traffic chain =
      verify(problem, schedules_of(problem, [](Builder& b, int rank) { chain_bcast(b, rank, 6); })).traffic;
  CHECK(chain.rounds == 5);
  CHECK(chain.total.bytes == 40);
  CHECK(chain.at(Level::cache).messages == 3);
  CHECK(chain.at(Level::network_switch).messages == 1);
  CHECK(chain.between_groups().messages == 1);

  const Problem sum = problem_of({reduce}, 4);
  const Traffic flat = verify(sum, schedules_of(sum, reduce_from({3, 1, 2}), false)).traffic;
  CHECK(flat.rounds == 1);
  CHECK(flat.received.messages == 3);
  CHECK(flat.copied_bytes == 8);
  CHECK(flat.reduced_bytes == 24);
  CHECK(flat.scratch_bytes >= 24);
}

TEST_CASE("the verifier rejects messages that do not pair up") {
  const Problem problem = problem_of({bcast, 2}, 2);
  const auto exchange = [](Slice sent, Slice received) {
    return [=](Builder& b, int rank) { rank == 0 ? b.send(1, sent) : b.recv(0, received); };
  };
  require_flaw(problem, exchange(out(0, 16), {}), FlawKind::unpaired, "never received by rank 1");
  require_flaw(problem, exchange({}, out(0, 16)), FlawKind::unpaired, "rank 1, step 0");
  require_flaw(problem, exchange(out(0, 16), out()), FlawKind::unpaired, "differs in size");
}

TEST_CASE("the verifier rejects what completes only if sends are buffered") {
  const auto send_then_receive = [](Slice sent) {
    return [=](Builder& b, int rank) {
      b.copy(out(), in());
      b.send(1 - rank, sent);
      b.next_round();
      b.reduce(out(), out(), from(1 - rank));
    };
  };
  require_flaw(problem_of({allreduce}, 2), send_then_receive(out()), FlawKind::deadlock, "rank 1, step 1");
  require_flaw(problem_of({allreduce}, 2), send_then_receive(in()), FlawKind::round_order, "rank 0, step 1");

  const auto receiver_needs_receiver = [](Builder& b, int rank) {
    if (rank == 0) b.send(std::array{1, 2}, out());
    if (rank == 1) b.recv(0, out()), b.send(2, out());
    if (rank == 2) b.recv(1, out()), b.recv(0, out());
  };
  require_flaw(problem_of({bcast}, 3), receiver_needs_receiver, FlawKind::deadlock, "to 1, 2");

  const auto against_channel_order = [](Builder& b, int rank) {
    if (rank == 0) b.recv(1, out()), b.send(1, out()), b.send(1, in());
    if (rank == 1) b.recv(0, b.scratch(8)), b.recv(0, out()), b.send(0, out());
  };
  require_flaw(problem_of({allreduce}, 2), against_channel_order, FlawKind::deadlock, "waits for the next");
}

TEST_CASE("the verifier rejects each missing prerequisite as a race") {
  const Problem problem = problem_of({allreduce}, 1);
  const auto program = [](Builder& b, int /*rank*/) {
    const Slice stage = b.scratch(8);
    b.copy(stage, in());
    b.copy(out(), stage);
    b.copy(stage, in());
  };
  CHECK_NOTHROW(verify(problem, schedules_of(problem, program)));
  for (const int step : {1, 2}) {
    std::vector<Schedule> schedules = schedules_of(problem, program);
    --schedules[0].steps[step].prerequisites.end;
    require_flaw(problem, schedules, FlawKind::race, "races for scratch[0, 8)");
  }

  std::vector<Schedule> two_writers = schedules_of(problem, [](Builder& b, int) {
    b.copy(out(), in());
    b.copy(out(), in());
  });
  two_writers[0].steps[1].prerequisites = {};
  require_flaw(problem, two_writers, FlawKind::race, "rank 0, step 1");
}

TEST_CASE("the verifier rejects bad uses of memory") {
  const auto copies = [](Slice target, Slice source) { return [=](Builder& b, int) { b.copy(target, source); }; };
  const Problem alone = problem_of({allreduce, 3}, 1);
  require_flaw(alone, copies(out(), out(8)), FlawKind::unwritten, "reads output[8, 16)");
  require_flaw(alone, copies(out(), in()), FlawKind::unwritten, "leaves output[8, 24) unwritten");
  require_flaw(alone, copies(out(), in(8)), FlawKind::misplaced, "from byte 8 on");
  require_flaw(alone, copies(in(), in(8)), FlawKind::input_written, "input[0, 8) = ");
  require_flaw(alone, copies(out(24), in()), FlawKind::out_of_bounds, "output[24, 32)");
  require_flaw(alone, copies(out(), in(-16)), FlawKind::out_of_bounds, "input[");
  require_flaw(alone, copies({Buffer::scratch, 0, 8}, in()), FlawKind::out_of_bounds, "scratch[0, 8)");
  require_flaw(alone, copies(out(0, 16), in()), FlawKind::malformed, "sizes");
  require_flaw(alone, copies(out(0, 16), out(8, 16)), FlawKind::malformed, "partly overlaps");
  require_flaw(problem_of({exscan}, 1), copies(out(), in()), FlawKind::input_written, "must stay as it was");
  require_flaw(problem_of({bcast, 2}, 1), copies(out(), out(8)), FlawKind::input_written, "rank 0");

  Problem with_gap = problem_of({allgatherv}, 2);
  with_gap.buffers[0].output = {{0, 8}, {16, 8}};
  require_flaw(with_gap, copies(out(8), in()), FlawKind::out_of_bounds, "rank 0, step 0");
}

TEST_CASE("the verifier rejects bad peers and cut elements") {
  const auto sends_to = [](int peer) { return [=](Builder& b, int) { b.send(peer, in()); }; };
  require_flaw(problem_of({allreduce}, 2), sends_to(2), FlawKind::malformed, "does not exist");
  require_flaw(problem_of({allreduce}, 2), sends_to(0), FlawKind::malformed, "its own rank");

  const auto in_halves = [](Builder& b, int rank) {
    for (const std::size_t offset : {0, 4}) rank == 0 ? b.send(1, out(offset, 4)) : b.recv(0, out(offset, 4));
  };
  require_flaw(problem_of({bcast}, 2), in_halves, FlawKind::cut_element, "element of 8 bytes");
  const auto shifted = [](Builder& b, int) { b.reduce(out(), in(), in(8)); };
  require_flaw(problem_of({allreduce, 2}, 1), shifted, FlawKind::misplaced, "byte 0 of the vector with byte 8");
}

TEST_CASE("the verifier wants every contribution once, and in order if the operator does not commute") {
  const Problem commuting = problem_of({reduce}, 3);
  require_flaw(commuting, reduce_from({1}), FlawKind::contributions, "without the contribution of rank 2");
  require_flaw(commuting, reduce_from({1, 1}), FlawKind::contributions, "second contribution of rank 1");
  require_flaw(commuting, reduce_from({1, 2, 2}), FlawKind::contributions, "second contribution of rank 2");
  require_flaw(problem_of({scan}, 2), ordered_pair_allreduce, FlawKind::contributions, "unwanted data of rank 1");

  const Problem ordered = problem_of({.collective = reduce, .commutative = false}, 3);
  CHECK_NOTHROW(verify(ordered, schedules_of(ordered, reduce_from({1, 2}))));
  require_flaw(ordered, reduce_from({2, 1}), FlawKind::operand_order, "rank 2 to the left of rank 1");
}

TEST_CASE("the verifier tells expressions apart that round differently") {
  const Problem pair = problem_of({allreduce}, 2);
  CHECK_NOTHROW(verify(pair, schedules_of(pair, ordered_pair_allreduce)));
  const auto own_data_first = [](Builder& b, int rank) {
    b.send(1 - rank, in());
    b.reduce(out(), in(), from(1 - rank));
  };
  require_flaw(pair, own_data_first, FlawKind::ranks_disagree, "rank 1, step 1");

  const Problem sum = problem_of({reduce}, 3);
  const auto fingerprint = [&](const std::vector<int>& senders, bool on_arrival) {
    return verify(sum, schedules_of(sum, reduce_from(senders), on_arrival)).fingerprint;
  };
  CHECK(fingerprint({1, 2}, true) == fingerprint({1, 2}, false));
  CHECK(fingerprint({1, 2}, true) != fingerprint({2, 1}, true));
}

TEST_CASE("the verifier wants every exit from a barrier after every entry") {
  const auto through_rank_zero = [](bool waits_for_entries) {
    return [=](Builder& b, int rank) {
      rank == 0 ? (b.await(1), b.await(2)) : b.signal(0);
      const Run entries = b.rounds_since(0);
      if (waits_for_entries) b.after(entries);
      rank == 0 ? b.signal(std::array{1, 2}) : b.await(0);
    };
  };
  const Problem problem = problem_of({barrier}, 3);
  CHECK(verify(problem, schedules_of(problem, through_rank_zero(true))).traffic.rounds == 2);
  require_flaw(problem, through_rank_zero(false), FlawKind::early_exit, "before rank 2 has entered");

  const auto one_way = [](Builder& b, int rank) { rank == 0 ? b.signal(1) : b.await(0); };
  require_flaw(problem_of({barrier}, 2), one_way, FlawKind::early_exit, "rank 0 can finish");
}

}  // namespace
}  // namespace topocoll::hand_written
