#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/document/document.hpp"
#include "runtime/profile/link_bytes.hpp"

namespace topocoll::cli {

/// A report of any format, as read back. Times are means over all ranks of the job.
struct JobReport {
  struct Calls {
    std::string collective;
    std::string algorithm;
    std::string parameters;
    std::string backend;  ///< empty for host memory
    std::string communicator;
    double ranks;
    std::optional<double> min_bytes;  ///< unset where the ranks know no common size
    double count;
    double seconds;
    std::optional<double> waiting_seconds;
    std::string chosen_by;
    std::string note;
    std::optional<double> predicted_seconds;  ///< of one call, as is the rival's
    std::string rival;
    double rival_predicted_seconds;
    std::optional<std::array<double, LinkBytes::names.size()>> bytes_sent;

    bool is_native() const { return algorithm == "native"; }
    std::string request() const { return parameters.empty() ? algorithm : algorithm + ":" + parameters; }
  };

  struct Communicator {
    std::string name;
    double ranks, instances, nodes, groups;
  };
  struct LateRank {
    double rank;
    std::string host;
    double seconds;
  };
  struct Remark {
    std::string subject;
    std::string reason;
  };

  std::string path;
  std::string program, mpi, topology_source;
  double ranks = 0, hosts = 0, switches = 0, groups = 0;
  std::optional<double> seconds;
  bool lacks_calibration = false, is_checking = false, refuses_shared_memory = false;
  std::vector<Calls> calls;  ///< the slowest first
  std::vector<Communicator> communicators;
  std::vector<LateRank> late_ranks;
  std::vector<Remark> unmatched_rules, without_shared_memory;
  std::vector<std::vector<Site>> placement;
};

/// Throws InputError.
JobReport read_job_report(const std::string& path);

}  // namespace topocoll::cli
