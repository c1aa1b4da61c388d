#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topology/job_map.hpp"
#include "topology/network.hpp"

namespace topocoll {

/// What `topocoll topology` shows: a file, this machine or a job.
struct TopologyView {
  Network network;
  std::string source;
  std::string file;
  std::vector<PassedOver> passed_over;
  std::vector<Place> place_of_rank;                     ///< empty unless it is a job
  std::map<Graph::Id, std::vector<int>> ranks_of_host;  ///< likewise
};

TopologyView view_of_file(const std::string& path, GroupLevel level);
/// On rank 0, which has the names.
TopologyView view_of_job(const JobMap& job);

/// An indented tree, with runs of like parts on one line.
std::string draw_as_text(const TopologyView& view);
/// In Graphviz's language: the inside of the node if there is just one, and otherwise the network.
std::string draw_as_dot(const TopologyView& view);

// Wording that both drawings use.
/// Such as "1 host" or "3 switches".
std::string counted(std::size_t count, std::string_view noun);
/// Such as "4992 hosts on 300 switches in 23 groups".
std::string network_summary(const Network& network);
/// The parts' names as a hostlist.
std::string list_of_names(const Graph& graph, std::span<const Graph::Id> parts);
/// Such as "cores 0-7" or "core 3".
std::string list_of_cores(const Graph& graph, std::span<const Graph::Id> cores);
/// Such as "NVLink 25 GB/s".
std::string describe(const Graph::Link& link);

}  // namespace topocoll
