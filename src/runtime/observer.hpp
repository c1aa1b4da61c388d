#pragma once

#include <map>
#include <optional>

#include "runtime/profile/host_clocks.hpp"
#include "runtime/profile/statistics.hpp"
#include "runtime/recording/recorder.hpp"
#include "selection/settings.hpp"
#include "transport/optional_mutex.hpp"

namespace topocoll {

/// Collective. Makes the paths of the report and the recording absolute, since programs change their directory.
/// All ranks throw InputError if one could not be written.
void settle_output_paths(Settings& settings, MPI_Comm comm);

/// Watches a job's calls, for its report, its recording or both.
class Observer {
 public:
  /// Collective, like `finish`.
  explicit Observer(Job& job);

  /// At the end of a call that has succeeded.
  void note(CommunicatorState& state, const Arguments& arguments, const Ruling& ruling, Ticks began);

  /// Rank 0 writes the files.
  void finish();

 private:
  const SeenCommunicator& meet(CommunicatorState& state, bool is_group);
  void write_report(const Timeline& timeline) const;
  void write_recording(const Timeline& timeline) const;

  Job& job_;
  OptionalMutex<> mutex_;
  HostClocks clocks_;
  Instant start_;
  std::map<std::tuple<std::string, std::string, int, bool, bool>, SeenCommunicator> communicators_;
  std::size_t bytes_of_lists_ = 0;
  std::optional<Statistics> statistics_;
  std::optional<Recorder> recorder_;
};

}  // namespace topocoll
