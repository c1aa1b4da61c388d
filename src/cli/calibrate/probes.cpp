#include "cli/calibrate/probes.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include <fmt/format.h>

#include "cli/described_job.hpp"
#include "runtime/job.hpp"
#include "runtime/process.hpp"
#include "selection/calibration/experiments.hpp"
#include "selection/config/keys.hpp"
#include "topology/packing.hpp"
#include "transport/exchange.hpp"
#include "transport/simulation.hpp"

namespace topocoll::cli {
namespace {

constexpr std::size_t word_bytes = sizeof(double);
constexpr std::size_t longest_message = std::size_t{4} << 20;
constexpr std::size_t core_bytes = std::size_t{1} << 20;
constexpr int burst_length = 17;
/// These bound the time of an experiment on slow links.
constexpr double longest_one_way_seconds = 0.03;
constexpr double longest_volley_seconds = 0.3;

Slice input_part(std::size_t index, std::size_t bytes) { return {Buffer::input, index * bytes, bytes}; }
Slice output_part(std::size_t index, std::size_t bytes) { return {Buffer::output, index * bytes, bytes}; }

/// The members of one experiment. Their schedules run as if they were algorithms for an allreduce.
class Rig {
 public:
  using Steps = std::function<void(Builder&)>;

  Rig(MPI_Comm comm, std::vector<int> members) : comm_(comm), members_(std::move(members)) {}

  /// Half a round trip for each size, after the time of each further message in a burst.
  std::vector<double> time_round_trips(Flow flow) {
    const double short_trip = round_trip(flow, word_bytes, 1);
    std::vector<double> seconds{(round_trip(flow, word_bytes, burst_length) - short_trip) / (burst_length - 1),
                                short_trip / 2};
    for (std::size_t bytes = next_size(word_bytes); bytes <= longest_message; bytes = next_size(bytes)) {
      seconds.push_back(round_trip(flow, bytes, 1) / 2);
      if (seconds.size() > 4 && seconds.back() > short_trip + longest_one_way_seconds) break;
    }
    return seconds;
  }

  static std::size_t next_size(std::size_t bytes) { return bytes * (bytes < 512 ? 4 : 2); }

  double time_volley(std::span<const Flow> flows, std::size_t bytes) {
    std::size_t slots = 1;
    for (const Flow flow : flows) slots = std::max<std::size_t>(slots, std::ranges::count(flows, flow.to, &Flow::to));
    return undisturbed_time(slots * bytes, Pace::apart, [&](Builder& b) {
      std::size_t slot = 0;
      for (const Flow flow : flows)
        if (flow.to == self_) b.recv(member(flow.from), output_part(slot++, bytes));
      for (const Flow flow : flows)
        if (flow.from == self_) b.send(member(flow.to), input_part(0, bytes));
    });
  }

  /// A long copy, a long reduction, and each further short copy.
  std::vector<double> time_core() {
    const Slice in = input_part(0, core_bytes);
    // A sum into one of its operands can beat a copy, and would make the model take reductions to be free.
    const Slice other_in = input_part(1, core_bytes);
    const Slice out = output_part(0, core_bytes);
    const auto short_copies = [&](std::size_t count) {
      return undisturbed_time(2 * word_bytes * burst_length, Pace::back_to_back, [&](Builder& b) {
        for (std::size_t copy = 0; copy < count; ++copy)
          b.copy(output_part(2 * copy, word_bytes), input_part(0, word_bytes));
      });
    };
    return {undisturbed_time(core_bytes, Pace::back_to_back, [&](Builder& b) { b.copy(out, in); }),
            undisturbed_time(2 * core_bytes, Pace::back_to_back, [&](Builder& b) { b.reduce(out, in, other_in); }),
            (short_copies(burst_length) - short_copies(1)) / (burst_length - 1)};
  }

 private:
  /// Calls can follow one another only if each waits for the whole of the one before.
  enum class Pace { back_to_back, apart };

  int member(int world_rank) const {
    return static_cast<int>(std::ranges::lower_bound(members_, world_rank) - members_.begin());
  }

  /// So many messages out, and one with all their bytes back.
  double round_trip(Flow flow, std::size_t bytes, std::size_t messages) {
    const Slice all = output_part(0, messages * bytes);
    return undisturbed_time(all.size, Pace::back_to_back, [&](Builder& b) {
      const bool starts = flow.from == self_;
      const int peer = member(starts ? flow.to : flow.from);
      for (std::size_t index = 0; index < messages; ++index, b.next_round())
        starts ? b.send(peer, input_part(index, bytes)) : b.recv(peer, output_part(index, bytes));
      starts ? b.recv(peer, all) : b.send(peer, all);
    });
  }

  double undisturbed_time(std::size_t buffer_bytes, Pace pace, const Steps& steps) {
    constexpr double seconds_per_batch = 1e-3;
    constexpr double seconds_in_all = 0.05;
    probe_.emit = [&](Builder& b, const auto& /*task*/) { steps(b); };
    state_of(comm_)->impose({&probe_});
    in_.assign(buffer_bytes / word_bytes, 0);
    out_.assign(in_.size(), 0);
    if (simulated) return time_batch(1, pace);  // nothing warms up there, and nothing varies

    time_batch(1, Pace::apart);
    const double estimate = std::max(time_batch(1, pace), 1e-6);
    const int calls = pace == Pace::apart ? 1 : static_cast<int>(seconds_per_batch / estimate) + 1;
    std::vector<double> times(static_cast<std::size_t>(std::clamp(seconds_in_all / (estimate * calls), 3.0, 15.0)));
    std::ranges::generate(times, [&] { return time_batch(calls, pace); });
    std::ranges::sort(times);
    return times[times.size() / 4];  // other processes can only add time
  }

  double time_batch(int calls, Pace pace) {
    const auto call = [&] {
      MPI_Allreduce(in_.data(), out_.data(), static_cast<int>(in_.size()), MPI_DOUBLE, MPI_SUM, comm_);
    };
    state_of(comm_)->agree_now();
    host().Barrier(comm_);
    if (pace == Pace::back_to_back) call();  // puts the ranks in step better than the barrier did
    const double start = PMPI_Wtime();
    for (int done = 0; done < calls; ++done) call();
    double seconds = (PMPI_Wtime() - start) / calls;
    host().Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm_);
    return seconds;
  }

  MPI_Comm comm_;
  std::vector<int> members_;
  int self_ = rank_in(MPI_COMM_WORLD);
  Algorithm& probe_ = shared_probe();
  std::vector<double> in_, out_;

  /// Plans and the report may refer to it after the experiment.
  static Algorithm& shared_probe() {
    static Algorithm probe = [] {
      Algorithm named{};
      named.name = "calibration";
      return named;
    }();
    return probe;
  }
};

/// Ranks with no part in an experiment must not take cores from those that have one.
void sleep_until_all_arrive() {
  if (simulated) return;
  MPI_Request request = MPI_REQUEST_NULL;
  host().Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

/// Runs `measure` on the ranks of the flows, and gives all ranks its result.
std::vector<double> among(std::span<const Flow> flows, const std::function<std::vector<double>(Rig&)>& measure) {
  std::vector<int> members;
  for (const Flow flow : flows) members.insert(members.end(), {flow.from, flow.to});
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());

  const bool is_member = std::ranges::binary_search(members, rank_in(MPI_COMM_WORLD));
  MPI_Comm comm = MPI_COMM_NULL;
  PMPI_Comm_split(MPI_COMM_WORLD, is_member ? 0 : MPI_UNDEFINED, 0, &comm);
  std::vector<double> seconds;
  if (is_member) {
    Rig rig(comm, members);
    seconds = measure(rig);
    MPI_Comm_free(&comm);
  }
  sleep_until_all_arrive();
  unpack(broadcast_text(pack(seconds), MPI_COMM_WORLD, members.front()), seconds);
  return seconds;
}

/// Long enough to show bandwidths, and bounded in time and memory even if all flows share one link.
std::size_t volley_bytes(const Measurements& measurements, const Volley& volley, std::size_t flows) {
  constexpr double most_in_all = 64 << 20;
  constexpr double most_each = static_cast<double>(slab_bytes) / 2 / most_arrivals;
  constexpr double least_each = 16 << 10;
  const Sample longest = measurements.levels[static_cast<std::size_t>(volley.level)].one_way.front().back();
  const double in_all = std::min(most_in_all, longest_volley_seconds * longest.bytes / longest.seconds);
  return static_cast<std::size_t>(std::clamp(in_all / static_cast<double>(flows), least_each, most_each)) / 1024 * 1024;
}

void run_experiment(const Experiment& experiment, std::span<const Place> places, Measurements& measurements) {
  const std::vector<Flow>& flows = experiment.flows;
  LevelMeasurements& level = measurements.levels[static_cast<std::size_t>(experiment.level)];
  if (experiment.subject == Subject::one_flow) {
    const std::vector<double> seconds = among(flows, [&](Rig& rig) { return rig.time_round_trips(flows.front()); });
    if (level.one_way.empty()) level.seconds_per_message = seconds.front();
    std::vector<Sample>& curve = level.one_way.emplace_back();
    for (std::size_t index = 1, bytes = word_bytes; index < seconds.size(); ++index, bytes = Rig::next_size(bytes))
      curve.push_back({static_cast<double>(bytes), seconds[index]});
    return;
  }
  Volley volley = volley_of(flows, places, 0);
  const std::size_t bytes = volley_bytes(measurements, volley, flows.size());
  volley.bytes = static_cast<double>(bytes);
  const TimedVolley timed{volley,
                          among(flows, [&](Rig& rig) { return std::vector{rig.time_volley(flows, bytes)}; })[0]};
  if (experiment.subject == Subject::one_rank) level.one_rank = timed;
  if (experiment.subject == Subject::shared_resource) level.shared_resource = timed;
  if (experiment.subject == Subject::one_pair) level.one_pair = timed;
}

void show_step(std::size_t step, std::size_t steps, std::string_view level, std::string_view activity) {
  if (rank_in(MPI_COMM_WORLD) == 0) fmt::print(stderr, "{:>3}/{}  {:<8} {}\n", step, steps, level, activity);
}

}  // namespace

Measurements measure_machine(bool with_core) {
  constexpr std::array<std::string_view, 4> activities{"round trips", "one rank with several", "contention",
                                                       "one to one other"};
  const std::vector<Place> places = places_in(running_job()->map());
  std::vector<Experiment> experiments;
  if (rank_in(MPI_COMM_WORLD) == 0) experiments = plan_experiments(places);
  int count = static_cast<int>(experiments.size());
  host().Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
  experiments.resize(count);

  Measurements measurements;
  const std::size_t steps = experiments.size() + (with_core ? 1 : 0);
  for (std::size_t step = 0; Experiment & experiment : experiments) {
    std::vector subjects{experiment.subject};
    std::vector levels{experiment.level};
    unpack(broadcast_text(pack(subjects, levels, experiment.flows), MPI_COMM_WORLD), subjects, levels,
           experiment.flows);
    experiment.subject = subjects[0];
    experiment.level = levels[0];
    show_step(++step, steps, level_tables[static_cast<std::size_t>(levels[0])],
              activities[static_cast<std::size_t>(subjects[0])]);
    run_experiment(experiment, places, measurements);
  }
  if (with_core) {
    show_step(steps, steps, "core", "copies and reductions");
    const std::vector<double> seconds = among(std::array{Flow{0, 0}}, &Rig::time_core);
    measurements.core = {{core_bytes, seconds[0]}, {core_bytes, seconds[1]}, seconds[2]};
  }
  return measurements;
}

}  // namespace topocoll::cli
