#include "runtime/profile/profile.hpp"

#include <algorithm>
#include <vector>

namespace topocoll {
namespace {

void add_row(Profile::Row& total, const Profile::Row& row, double time_scale = 1) {
  total.count += row.count;
  total.seconds += row.seconds * time_scale;
  total.sent.add(row.sent);
  total.judged_calls += row.judged_calls;
  total.working_seconds += row.working_seconds * time_scale;
}

void add_samples(Profile& profile, Profile::Row& total, const Profile::Row& row, int ranks) {
  for (const auto& [call, part] : row.samples) {
    Profile::Sample& sample = total.samples[call];
    sample.weight = part.weight;
    sample.arrivals.merge(part.arrivals);
    if (sample.arrivals.members() < ranks) continue;
    const Arrivals::Verdict verdict = sample.arrivals.verdict();
    total.judged_calls += sample.weight;
    total.working_seconds += sample.weight * verdict.working;
    profile.wait_caused_by_rank[verdict.latecomer] += sample.weight * verdict.waiting * ranks;
    total.samples.erase(call);
  }
}

CallKind folded_kind(const CallKind& kind) {
  const bool is_native = kind.algorithm == "native";
  return {.collective = kind.collective,
          .blocking = kind.blocking,
          .algorithm = is_native ? kind.algorithm : std::string(name_of_the_rest),
          .note = "the report has no room to tell these calls apart"};
}

}  // namespace

double Profile::Row::waiting_seconds() const {
  return judged_calls > 0 ? std::max(0.0, seconds - working_seconds / judged_calls * static_cast<double>(count)) : 0;
}

void Profile::merge(const Profile& other) {
  for (const auto& [communicator, part] : other.communicators) {
    Class& total = communicators[communicator];
    total.lists += part.lists;
    total.nodes = std::max(total.nodes, part.nodes);
    total.groups = std::max(total.groups, part.groups);
    for (const auto& [kind, row] : part.rows) {
      Row& sum = total.rows[kind];
      if (sum.forecast.rival.empty()) sum.forecast = row.forecast;
      add_row(sum, row);
      add_samples(*this, sum, row, communicator.ranks);
    }
  }
  for (const auto& [rank, seconds] : other.wait_caused_by_rank) wait_caused_by_rank[rank] += seconds;
  for (const auto& [reason, ranks] : other.without_shared_memory) without_shared_memory[reason] += ranks;
}

void Profile::keep_rows(std::size_t most, int job_size) {
  std::vector<double> times;
  for (const auto& [communicator, entry] : communicators)
    for (const auto& [kind, row] : entry.rows) times.push_back(row.seconds * communicator.ranks);
  if (times.size() <= most) return;
  std::ranges::sort(times, std::greater());

  Profile rest;
  Class& others = rest.communicators[{std::string(name_of_the_rest), job_size}];
  for (auto& [communicator, entry] : communicators) {
    const int ranks = communicator.ranks;
    std::erase_if(entry.rows, [&](const auto& item) {
      if (item.second.seconds * ranks > times[most]) return false;
      add_row(others.rows[folded_kind(item.first)], item.second, static_cast<double>(ranks) / job_size);
      return true;
    });
  }
  std::erase_if(communicators, [](const auto& item) { return item.second.rows.empty(); });
  merge(rest);
}

}  // namespace topocoll
