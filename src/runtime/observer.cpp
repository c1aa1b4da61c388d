#include "runtime/observer.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "runtime/archive.hpp"
#include "runtime/diagnostics.hpp"
#include "runtime/job.hpp"
#include "runtime/profile/report_file.hpp"
#include "runtime/rank_list.hpp"
#include "runtime/version.hpp"
#include "topology/input_error.hpp"

namespace topocoll {
namespace {

constexpr std::size_t most_communicators_seen = 1000;
constexpr std::size_t most_bytes_of_lists = std::size_t{8} << 20;
constexpr std::size_t most_rows_in_transit = 20'000;

std::string cannot_write(const std::string& path, std::string_view what, int error) {
  return fmt::format("{}: cannot write the {}: {}", path, what, std::strerror(error));
}

std::string writable_path(const std::string& path, std::string_view what) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path file = fs::absolute(path, error).lexically_normal();
  if (fs::is_directory(file, error)) throw InputError(cannot_write(path, what, EISDIR));
  // The final slash refuses a file that stands where the folder should.
  const fs::path to_write = fs::exists(file, error) ? file : file.parent_path() / "";
  if (access(to_write.c_str(), W_OK) != 0) throw InputError(cannot_write(path, what, errno));
  return file;
}

void write_output(const std::string& path, std::string_view what, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text << std::flush)) print_diagnostic(cannot_write(path, what, errno));
}

/// Up a binomial tree, so that no rank holds more than two at once. Rank 0 ends with the whole.
Profile merged_over(MPI_Comm job, Profile profile) {
  const int rank = rank_in(job);
  const int tag = ContextNumbers::unused;
  for (int distance = 1; distance < size_of(job); distance *= 2) {
    if ((rank & distance) != 0) {
      const std::string bytes = archive::packed(profile);
      check(PMPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_CHAR, rank - distance, tag, job));
      break;
    }
    if (rank + distance >= size_of(job)) continue;
    MPI_Status status;
    int length = 0;
    check(PMPI_Probe(rank + distance, tag, job, &status));
    PMPI_Get_count(&status, MPI_CHAR, &length);
    std::string bytes(length, '\0');
    check(PMPI_Recv(bytes.data(), length, MPI_CHAR, rank + distance, tag, job, MPI_STATUS_IGNORE));
    profile.merge(archive::unpacked<Profile>(bytes));
    profile.keep_rows(most_rows_in_transit, size_of(job));
  }
  return profile;
}

bool is_intercommunicator(const CommunicatorState& state) {
  int is_inter = 0;
  if (!state.bypass_reason().empty()) PMPI_Comm_test_inter(state.handle(), &is_inter);
  return is_inter != 0;
}

/// Empty for an intercommunicator, and where a member is not in the job.
std::string members_of(const CommunicatorState& state) {
  if (state.bypass_reason().empty()) return format_rank_list(state.planner().job_ranks());
  if (is_intercommunicator(state)) return {};
  const std::vector<int> ranks = state.job().planners().job_ranks_of(state.handle());
  const bool is_multicast_group = std::ssize(ranks) != state.size();  // which has only its parent's handle
  return is_multicast_group || std::ranges::count(ranks, MPI_UNDEFINED) > 0 ? "" : format_rank_list(ranks);
}

}  // namespace

void settle_output_paths(Settings& settings, MPI_Comm comm) {
  const auto settle = [&](std::string& path, std::string_view what) {
    if (!path.empty()) path = from_first_rank(comm, [&] { return writable_path(path, what); });
  };
  settle(settings.report, "report");
  settle(settings.record, "recording");
  if (!settings.report.empty() && settings.report == settings.record)
    throw InputError(fmt::format("{}: the report and the recording each need a file of their own", settings.report));
}

Caller SeenCall::caller() const { return {state.rank(), state.size(), state.job().datatypes(), {}}; }

Observer::Observer(Job& job) : job_(job), mutex_(job.is_threaded()), clocks_(job.comm()), start_(clocks_.now()) {
  if (!job.settings().report.empty()) statistics_.emplace(job);
  if (!job.settings().record.empty()) recorder_.emplace(size_of(job.comm()));
}

void Observer::note(CommunicatorState& state, const Arguments& arguments, const Ruling& ruling, Ticks began) {
  const Ticks ended = read_ticks();
  const std::scoped_lock lock(mutex_);
  if (!state.seen) [[unlikely]]
    state.seen = &meet(state, arguments.collective == Collective::multicast);
  const SeenCall call{arguments, ruling, state, *state.seen, began, ended};
  if (statistics_) statistics_->add(call);
  if (recorder_) recorder_->add(call);
}

const SeenCommunicator& Observer::meet(CommunicatorState& state, bool is_group) {
  SeenCommunicator met{is_group ? "multicast group" : name_of_communicator(state.handle()), members_of(state),
                       state.size(), state.rank(), is_intercommunicator(state)};
  const auto key = [&] { return std::tuple(met.name, met.members, met.size, met.rank == 0, met.is_inter); };
  const bool has_room = communicators_.size() < most_communicators_seen && bytes_of_lists_ < most_bytes_of_lists;
  if (!has_room && !communicators_.contains(key())) {
    met.members.clear();
    met.name = met.name.empty() ? "" : name_of_the_rest;
  }
  met.number = static_cast<int>(communicators_.size());
  const auto [entry, is_new] = communicators_.try_emplace(key(), met);
  if (is_new) bytes_of_lists_ += met.members.size();
  return entry->second;
}

void Observer::finish() {
  const Timeline timeline{start_, clocks_.now()};
  if (statistics_) write_report(timeline);
  if (recorder_) write_recording(timeline);
}

void Observer::write_report(const Timeline& timeline) const {
  MPI_Comm comm = job_.comm();
  Profile own;
  try {
    own = statistics_->profile(timeline);
  } catch (const std::exception& error) {  // the others wait for this rank's part
    print_diagnostic(fmt::format("the report lacks the calls of rank {}: {}", rank_in(comm), error.what()));
  }
  if (!job_.why_no_shared_memory().empty()) own.without_shared_memory[job_.why_no_shared_memory()] = 1;
  JobFacts facts{job_.settings(),
                 job_.map(),
                 simulated ? "" : program_invocation_short_name,
                 host_mpi_version(),
                 timeline.seconds(),
                 allgather_values(timeline.length_of(statistics_->ticks()), comm),
                 {},
                 merged_over(comm, std::move(own))};
  std::vector<int>& matched = facts.has_matched;
  for (const Rule& rule : job_.settings().policy.rules) matched.push_back(statistics_->has_matched(rule));
  if (!matched.empty())
    host().Allreduce(MPI_IN_PLACE, matched.data(), static_cast<int>(matched.size()), MPI_INT, MPI_MAX, comm);
  if (rank_in(comm) == 0) write_output(job_.settings().report, "report", report_text(std::move(facts)));
}

void Observer::write_recording(const Timeline& timeline) const {
  const std::vector<std::string> parts = gather_texts(archive::packed(recorder_->part(timeline)), job_.comm());
  if (rank_in(job_.comm()) != 0) return;
  RecordingJoiner joiner;
  for (const std::string& part : parts) joiner.add(archive::unpacked<Recording>(part));
  write_output(job_.settings().record, "recording", recording_text(joiner.whole()));
  if (const std::string omission = describe_omissions(joiner.whole()); !omission.empty())
    print_diagnostic(fmt::format("{}: {}", job_.settings().record, omission));
}

}  // namespace topocoll
