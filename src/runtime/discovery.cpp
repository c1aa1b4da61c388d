#include "runtime/discovery.hpp"

#include <unordered_map>

#include "topology/input_error.hpp"
#include "topology/map_job.hpp"
#include "topology/packing.hpp"
#include "topology/seating.hpp"
#include "transport/exchange.hpp"
#include "transport/simulation.hpp"

namespace topocoll {
namespace {

struct SurveyedNode {
  NodeReport report;
  CacheSizes caches;
};

/// Calls `visit` with all the fields of a report, so that packing and unpacking cannot disagree.
auto with_fields(NodeReport& report, auto visit) {
  NodeClues& clues = report.clues;
  return visit(report.ranks, report.seats, clues.host, clues.slingshot_addresses, clues.slurm_address,
               clues.slurm_pattern, clues.xname);
}

auto with_fields(JobMap::Tables& tables, auto visit) {
  return visit(tables.node_of_rank, tables.seat_of_rank, tables.switch_of_node, tables.group_of_switch,
               tables.global_links);
}

std::string packed(auto& record) {
  return with_fields(record, [](const auto&... fields) { return pack(fields...); });
}

void unpack_into(auto& record, std::string_view message) {
  with_fields(record, [&](auto&... fields) { unpack(message, fields...); });
}

/// Runs on a node's first rank, given each member's rank and binding.
SurveyedNode survey_node(std::span<const std::string> members) {
  SurveyedNode node;
  std::vector<CpuBinding> bindings(members.size());
  for (std::size_t member = 0; member < members.size(); ++member) {
    std::vector<int> rank;
    unpack(members[member], rank, bindings[member]);
    node.report.ranks.push_back(rank.front());
  }
  node.report.seats.resize(members.size());
  node.report.clues = collect_clues(processor_name(), Surroundings());
  try {
    const HwlocNode hardware(HwlocNode::Detail::processors);
    node.report.seats = seat_ranks(hardware, bindings);
    node.caches = hardware.cache_sizes();
  } catch (const InputError&) {
    // The job runs just as correctly with this node as one level.
  }
  return node;
}

/// Every rank gets the map that rank 0 makes.
JobMap share_map(MPI_Comm job, const DiscoveryOptions& options, CacheSizes caches,
                 const std::function<std::vector<NodeReport>()>& reports) {
  MappedJob mapped;
  const std::string tables = from_first_rank(job, [&] {
    mapped = map_job(reports(), options, Surroundings());
    return packed(mapped.tables);
  });
  unpack_into(mapped.tables, tables);
  return {std::move(mapped.tables), std::move(mapped.description), caches};
}

/// Nothing but its name is known of a simulated host.
JobMap discover_by_names(MPI_Comm job, const DiscoveryOptions& options) {
  const std::vector<std::string> names = gather_texts(processor_name(), job);
  return share_map(job, options, {}, [&] {
    std::vector<NodeReport> reports;
    std::unordered_map<std::string_view, std::size_t> report_of_name;
    for (int rank = 0; rank < std::ssize(names); ++rank) {
      const auto [entry, is_new] = report_of_name.try_emplace(names[rank], reports.size());
      if (is_new) reports.emplace_back().clues.host = names[rank];
      reports[entry->second].ranks.push_back(rank);
      reports[entry->second].seats.emplace_back();
    }
    return reports;
  });
}

}  // namespace

JobMap discover(MPI_Comm job, MPI_Comm node, const DiscoveryOptions& options) {
  if (simulated) return discover_by_names(job, options);
  const std::vector<std::string> members = gather_texts(pack(std::vector{rank_in(job)}, own_binding()), node);
  SurveyedNode surveyed = members.empty() ? SurveyedNode() : survey_node(members);
  host().Bcast(&surveyed.caches, sizeof surveyed.caches, MPI_BYTE, 0, node);

  const std::vector<std::string> messages = gather_texts(members.empty() ? "" : packed(surveyed.report), job);
  return share_map(job, options, surveyed.caches, [&] {
    std::vector<NodeReport> reports;
    for (const std::string& message : messages)
      if (!message.empty()) unpack_into(reports.emplace_back(), message);
    return reports;
  });
}

}  // namespace topocoll
