#include "runtime/profile/statistics.hpp"

#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "algorithms/catalogue.hpp"
#include "runtime/calls/sizes.hpp"
#include "runtime/job.hpp"
#include "runtime/rank_list.hpp"

namespace topocoll {
namespace {

LinkBytes bytes_sent_by(const Program& program, const CommunicatorState& communicator) {
  const auto place_of = [&](int rank) {
    return communicator.job().map().place_of(communicator.planner().job_ranks()[rank]);
  };
  const Place here = place_of(communicator.rank());
  LinkBytes sent;
  for (const Program::Task& task : program.tasks)
    if (task.action == Action::send)
      for (const Peer peer : program.peers_of(task)) sent[shared_level(here, place_of(peer.rank))] += task.bytes;
  return sent;
}

int size_class_of(std::size_t bytes) { return static_cast<int>(std::bit_width(bytes)); }

/// An algorithm with the same price is, as a rule, the same schedule under another name, and so no rival.
Forecast forecast_for(const Tally::Example& example, const Placement& placement, const Policy& policy) {
  const auto& [algorithm, parameters] = example.choice;
  const double seconds =
      algorithm ? predict(policy.model, *algorithm, parameters, placement, example.call).seconds() : 0;
  for (const Ranking::Priced& rival : rank_candidates(policy, placement, example.call).ranked)
    if (rival.algorithm != algorithm && std::abs(rival.cost.seconds() - seconds) > 0.01 * seconds)
      return {seconds, to_string(Request{rival.algorithm, rival.parameters}), rival.cost.seconds()};
  return {};
}

}  // namespace

void Statistics::add(const SeenCall& call) {
  const Plan* const plan = call.ruling.plan;
  int kind = call.ruling.device ? kind_on_device(call)
             : plan             ? plan->reported.kinds[call.ruling.blocking ? 0 : 1]
                                : kind_of_unplanned(call);
  if (kind < 0) [[unlikely]]
    kind = kind_of_planned(call);

  const int number = call.communicator.number;
  Tally* tally = nullptr;
  if (number < std::ssize(books_) && kind < std::ssize(books_[number].by_kind))
    tally = books_[number].by_kind[kind].get();
  if (!tally) [[unlikely]]
    tally = &open_tally(call, kind);

  tally->add(call.began, call.ended - call.began, call.arguments.root == call.state.rank());
  ticks_ += call.ended - call.began;
  if (plan) tally->sent.add(plan->reported.sent);
  if (call.ruling.second_stage) [[unlikely]]
    tally->sent.add(bytes_sent_by(*call.ruling.second_stage, call.state));
}

int Statistics::kind_of_planned(const SeenCall& call) {
  const Plan& plan = *call.ruling.plan;
  const Choice& choice = plan.choice;
  const Collective collective = call.ruling.collective;
  plan.reported.sent = bytes_sent_by(plan.program, call.state);
  plan.reported.sent.add(bytes_sent_by(plan.slab, call.state), plan.slabs);
  if (choice.rule) matched_rules_.insert(choice.rule);
  const std::string_view chosen_by = job_.settings().policy.forced_for(collective) ? "forced" : "model";
  return plan.reported.kinds[call.ruling.blocking ? 0 : 1] =
             number_of({collective, call.ruling.blocking, size_class_of(plan.key.call.bytes),
                        std::string(choice.algorithm ? choice.algorithm->name : "native"), to_string(choice.parameters),
                        choice.rule ? choice.rule->origin : std::string(chosen_by), choice.note});
}

int Statistics::kind_on_device(const SeenCall& call) {
  const auto& [backend, request, note, rule] = *call.ruling.device;
  const bool is_native = backend == Backend::mpi || (backend == Backend::staged && !request.algorithm);
  const std::string_view algorithm = is_native           ? "native"
                                     : request.algorithm ? request.algorithm->name
                                                         : name_of(backend);
  const std::string_view reason =
      backend == Backend::mpi ? "mpi was asked for" : "the host MPI serves such calls in host memory";
  const std::string_view chosen_by = job_.settings().policy.forced_for(call.ruling.collective) ? "forced" : "model";
  if (rule) matched_rules_.insert(rule);
  return number_of({call.ruling.collective, call.ruling.blocking,
                    size_class_of(call_bytes(call.arguments, call.caller())), std::string(algorithm),
                    to_string(request.parameters), rule ? rule->origin : std::string(chosen_by),
                    std::string(is_native && note.empty() ? reason : note), std::string(name_of(backend))});
}

int Statistics::kind_of_unplanned(const SeenCall& call) {
  const Ruling& ruling = call.ruling;
  const int size_class = call.communicator.is_inter ? 0 : size_class_of(call_bytes(call.arguments, call.caller()));
  const int code = (size_class * 256 + static_cast<int>(ruling.collective)) * 2 + (ruling.blocking ? 1 : 0);
  const auto [entry, is_new] = unplanned_kinds_.try_emplace({code, ruling.reason.data()});
  if (is_new)
    entry->second =
        number_of({ruling.collective, ruling.blocking, size_class, "native", "", "", std::string(ruling.reason)});
  return entry->second;
}

int Statistics::number_of(const CallKind& kind) {
  const auto [entry, is_new] = number_of_kind_.try_emplace(kind, static_cast<int>(kinds_.size()));
  if (is_new) kinds_.push_back(&entry->first);
  return entry->second;
}

Tally& Statistics::open_tally(const SeenCall& call, int kind) {
  books_.resize(std::max<std::size_t>(books_.size(), call.communicator.number + 1));
  Book& book = books_[call.communicator.number];
  book.communicator = &call.communicator;
  book.by_kind.resize(std::max<std::size_t>(book.by_kind.size(), kind + 1));
  Tally& tally = *(book.by_kind[kind] = std::make_unique<Tally>());
  // A measurement may impose an algorithm of its own, which has no price and does not last.
  const Plan* const plan = call.ruling.plan;
  if (plan && plan->choice.algorithm == find_algorithm(call.ruling.collective, kinds_[kind]->algorithm))
    tally.example = {plan->key.call, {plan->choice.algorithm, plan->choice.parameters}};
  return tally;
}

Profile Statistics::profile(const Timeline& timeline) const {
  Profile total;
  for (const Book& book : books_) {
    const SeenCommunicator& communicator = *book.communicator;
    Profile part;
    Profile::Class& entry = part.communicators[{communicator.name, communicator.size}];
    for (std::size_t kind = 0; kind < book.by_kind.size(); ++kind)
      if (book.by_kind[kind])
        entry.rows[*kinds_[kind]] = row_of(*book.by_kind[kind], *kinds_[kind], communicator, timeline);
    if (communicator.rank == 0) describe_as_first_member(book, entry);
    total.merge(part);
  }
  return total;
}

Profile::Row Statistics::row_of(const Tally& tally, const CallKind& kind, const SeenCommunicator& communicator,
                                const Timeline& timeline) const {
  Profile::Row row;
  row.count = communicator.rank == 0 ? tally.count : 0;
  row.seconds = timeline.length_of(tally.ticks) / communicator.size;
  row.sent = tally.sent;
  if (!kind.blocking || communicator.members.empty()) return row;
  const std::uint64_t list = std::hash<std::string>{}(communicator.members);
  for (const Tally::Sample& sample : tally.samples) {
    const Arrivals::Member member{communicator.rank, rank_in(job_.comm()), sample.is_root && has_root(kind.collective),
                                  timeline.time_at(sample.began), std::max(0.0, timeline.length_of(sample.duration))};
    const auto turn = static_cast<unsigned>(Tally::lot_of(sample.number) >> 16);
    row.samples[list + sample.number] = {tally.weight_of(sample), {member, communicator.size, turn}};
  }
  return row;
}

/// A forecast takes as long as a choice, so only calls with a noticeable share of the time get one.
void Statistics::describe_as_first_member(const Book& book, Profile::Class& entry) const {
  constexpr Ticks least_share = 200;
  entry.lists = 1;
  if (book.communicator->members.empty() || job_.map().size() == 0) return;
  const Placement placement = placement_of(parse_rank_list(book.communicator->members, job_.map().size()), job_.map());
  const Spread spread(placement);
  entry.nodes = static_cast<int>(spread.nodes);
  entry.groups = static_cast<int>(spread.groups);
  for (std::size_t kind = 0; kind < book.by_kind.size(); ++kind) {
    const Tally* const tally = book.by_kind[kind].get();
    if (tally && tally->example && tally->ticks >= ticks_ / least_share && has_common_size(kinds_[kind]->collective))
      entry.rows[*kinds_[kind]].forecast = forecast_for(*tally->example, placement, job_.settings().policy);
  }
}

}  // namespace topocoll
