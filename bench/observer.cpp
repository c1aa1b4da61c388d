// What the report and the recording add to a call, and the size of a huge job's report: mpirun -n 2 bench_observer
#include <algorithm>
#include <deque>
#include <random>

#include <fmt/core.h>

#include "runtime/calls/serve.hpp"
#include "runtime/job.hpp"
#include "runtime/profile/report_file.hpp"

namespace {

using namespace topocoll;

/// A runtime of its own, so that several settings can take turns in one job.
class Subject {
 public:
  explicit Subject(Settings settings) : job_(MPI_COMM_WORLD, std::move(settings)), world_(job_, MPI_COMM_WORLD) {
    world_.agree_without_exchange();
  }

  /// The loop has three different calls.
  void time_batch(int count) {
    constexpr int calls = 3000;
    const double in = 0;
    double out = 0;
    const auto unused = [] { return MPI_ERR_INTERN; };
    host().Barrier(MPI_COMM_WORLD);
    const double start = PMPI_Wtime();
    for (int call = 0; call < calls; ++call) {
      const Collective collective = std::array{Collective::allreduce, Collective::reduce, Collective::scan}[call % 3];
      serve(world_, {collective, {&in, count, MPI_DOUBLE}, {&out, count, MPI_DOUBLE}, MPI_SUM}, HostCall(unused));
    }
    nanoseconds_.push_back((PMPI_Wtime() - start) / calls * 1e9);
  }

  double median() {
    std::ranges::sort(nanoseconds_);
    return nanoseconds_[nanoseconds_.size() / 2];
  }

 private:
  Job job_;
  CommunicatorState world_;
  std::vector<double> nanoseconds_;
};

/// Empty calls send nothing, and so have no wait in which the added work could hide.
void time_calls(int count) {
  std::deque<Subject> subjects;
  for (const auto& [report, record] : {std::pair("", ""), {"unwritten", ""}, {"", "unwritten"}}) {
    Settings settings;
    settings.gpu_memory = false;
    settings.report = report;
    settings.record = record;
    subjects.emplace_back(settings);
  }
  for (int round = 0; round < 301; ++round)
    for (Subject& subject : subjects) subject.time_batch(count);
  const double plain = subjects[0].median();
  if (rank_in(MPI_COMM_WORLD) == 0)
    fmt::print("a reduction of {} bytes: {:.0f} ns; the report adds {:.0f} ns, and the recording {:.0f} ns\n",
               count * sizeof(double), plain, subjects[1].median() - plain, subjects[2].median() - plain);
}

JobMap map_of(int ranks, int ranks_per_host, int hosts_per_switch) {
  JobMap::Tables tables;
  JobMap::Description names;
  for (int rank = 0; rank < ranks; ++rank) tables.node_of_rank.push_back(rank / ranks_per_host);
  tables.seat_of_rank.resize(ranks);
  const auto add_level = [](int count, int siblings, std::vector<int>& parents, std::vector<std::string>& own_names) {
    for (int index = 0; index < count; ++index) {
      parents.push_back(index / siblings);
      own_names.push_back(fmt::format("x{:05}c0s0b0n0.hsn.cluster.example.org", index));
    }
    return parents.back() + 1;
  };
  const int switches = add_level(ranks / ranks_per_host, hosts_per_switch, tables.switch_of_node, names.hosts);
  const int groups = add_level(switches, 32, tables.group_of_switch, names.switches);
  for (int group = 0; group < groups; ++group) names.groups.push_back(fmt::format("group{}", group));
  return {tables, names, {}};
}

/// Each rank has a communicator with a name of its own, and all of them call ten collectives at twenty sizes.
Profile profile_of(int ranks) {
  std::mt19937 random(1);
  const auto add_row = [&](Profile::Class& entry, int collective, int size_class) {
    Profile::Row& row = entry.rows[{static_cast<Collective>(collective), true, size_class, "mixed_radix",
                                    "levels=group:radix=8:segments=12", "model"}];
    row = {random(), 1e-7 * static_cast<double>(random()),
           {},       {1.2345e-5, "layered:levels=node:radix=5:segments=8:global=knomial", 2.3456e-5},
           1,        0,
           {}};
    std::ranges::generate(row.sent.bytes, [&] { return random() << 16; });
  };
  Profile profile;
  for (int rank = 0; rank < ranks; ++rank)
    add_row(profile.communicators[{fmt::format("neighbours of rank {}", rank), 27}], 1, 10);
  for (int kind = 0; kind < 200; ++kind)
    add_row(profile.communicators[{"MPI_COMM_WORLD", ranks}], kind % 10, kind / 10);
  return profile;
}

void size_reports() {
  constexpr int ranks = 100'000;
  const Settings settings;
  const Profile profile = profile_of(ranks);
  for (const auto& [ranks_per_host, hosts_per_switch] : {std::pair(100, 8), {10, 1}, {1, 16}}) {
    const JobMap map = map_of(ranks, ranks_per_host, hosts_per_switch);
    const std::string text =
        report_text({settings, map, "program", "an MPI", 1e5, std::vector(ranks, 1234.56789012), {}, profile});
    fmt::print("a report of {} ranks on {} hosts and {} switches: {:.2f} MB\n", ranks, map.node_count(),
               map.description().switches.size(), static_cast<double>(text.size()) / 1e6);
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  host().Init(&argc, &argv);
  time_calls(0);
  time_calls(1);
  if (rank_in(MPI_COMM_WORLD) == 0) size_reports();
  return PMPI_Finalize();
}
