// Measures topology handling at the size of the largest machines, and fails if a target is missed.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <optional>
#include <random>

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "topology/hierarchy.hpp"
#include "topology/map_job.hpp"
#include "topology/sources/topology_file.hpp"

namespace topocoll {
namespace {

constexpr int host_count = 100'000;
constexpr int hosts_per_switch = 16;
constexpr int switches_per_group = 32;
constexpr int switch_count = host_count / hosts_per_switch;

bool meets(std::string_view what, double value, std::string_view unit, double target) {
  fmt::print("{:<62} {:>8.3f} {:<2} (under {:g}){}\n", what, value, unit, target, value < target ? "" : "  MISSED");
  return value < target;
}

double seconds_for(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Gives the work a process of its own, so that the peak of its memory is its own.
bool in_own_process(const auto& work) {
  std::fflush(stdout);
  if (fork() == 0) std::exit(work() ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = 0;
  wait(&status);
  return status == 0;
}

std::string host_name(int host) { return fmt::format("node{:06}.cluster.example", host); }

void write_csv(std::ostream& file) {
  file << "host,group,switch\n";
  for (int host = 0; host < host_count; ++host)
    file << fmt::format("{},g{},s{}\n", host_name(host), host / hosts_per_switch / switches_per_group,
                        host / hosts_per_switch);
}

/// Writes a Slurm tree with the two given kinds of record, whose fields are a number and the range of its children.
void write_tree(std::ostream& file, const char* leaf, const char* spine) {
  for (int index = 0; index < switch_count; ++index)
    file << fmt::format(fmt::runtime(leaf), index, index * hosts_per_switch, (index + 1) * hosts_per_switch - 1);
  for (int first = 0; first < switch_count; first += switches_per_group)
    file << fmt::format(fmt::runtime(spine), first, first, std::min(switch_count, first + switches_per_group) - 1);
}

void write_conf(std::ostream& file) {
  write_tree(file, "SwitchName=s{} Nodes=node[{:06}-{:06}]\n", "SwitchName=g{} Switches=s[{}-{}]\n");
}

void write_yaml(std::ostream& file) {
  write_tree(file << "- topology: fabric\n  tree:\n    switches:\n",
             "    - switch: s{}\n      nodes: node[{:06}-{:06}]\n", "    - switch: g{}\n      children: s[{}-{}]\n");
}

void write_ibnetdiscover(std::ostream& file) {
  for (int leaf = 0; leaf < switch_count; ++leaf) {
    file << fmt::format("Switch 40 \"S-{:016x}\" # \"leaf{}\"\n[40] \"S-f{:015x}\"[1] # \"spine\" lid 1 4xNDR\n", leaf,
                        leaf, leaf / switches_per_group);
    for (int host = leaf * hosts_per_switch; host < (leaf + 1) * hosts_per_switch; ++host)
      file << fmt::format("[{}] \"H-{:016x}\"[1] # \"node{:06} HCA-1\" lid 2 4xNDR\n", host % hosts_per_switch + 1,
                          host, host);
  }
}

bool loads_quickly(std::string_view format, void (*write)(std::ostream&), const std::string& path) {
  if (std::ofstream file(path); file) write(file);
  return in_own_process([&] {
    std::size_t hosts = 0;
    const double seconds = seconds_for([&] { hosts = read_topology(TextFile::read(path)).hosts().size(); });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const bool is_quick = meets(fmt::format("load {} hosts from {}", hosts, format), seconds, "s", 0.5);
    const bool is_small =
        meets("  peak memory of the process", static_cast<double>(usage.ru_maxrss) / 976.6, "MB", 100);
    return hosts == host_count && is_quick && is_small;
  });
}

std::size_t heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

bool maps_quickly(int hosts, int ranks_per_host, bool shuffled, const std::string& host_map) {
  std::vector<int> ranks(static_cast<std::size_t>(hosts) * ranks_per_host);
  std::iota(ranks.begin(), ranks.end(), 0);
  if (shuffled) std::shuffle(ranks.begin(), ranks.end(), std::mt19937(1));
  std::vector<NodeReport> nodes(hosts);
  for (int slot = 0; slot < std::ssize(ranks); ++slot) {
    NodeReport& node = nodes[slot / ranks_per_host];
    const auto part = [&](int parts) {
      return static_cast<std::uint16_t>(slot % ranks_per_host * parts / ranks_per_host);
    };
    node.clues.host = host_name(slot / ranks_per_host);
    node.ranks.push_back(ranks[slot]);
    node.seats.push_back({part(8), part(4), part(2)});
  }
  const MappedJob mapped = map_job(std::move(nodes), {host_map, "", "", ""}, Surroundings());

  const std::size_t heap_before = heap_bytes();
  const JobMap job(mapped.tables, {}, {});
  std::optional<Hierarchy> hierarchy;
  const double seconds = seconds_for([&] {
    std::vector<Place> places(job.size());
    for (int rank = 0; rank < job.size(); ++rank) places[rank] = job.place_of(rank);
    hierarchy.emplace(places);
  });
  const double bytes_per_peer = static_cast<double>(heap_bytes() - heap_before) / job.size();
  const bool is_quick = meets(fmt::format("hierarchy of {} ranks, {} a host, {}", job.size(), ranks_per_host,
                                          shuffled ? "shuffled" : "in blocks"),
                              seconds, "s", 0.5);
  return meets("  job map and hierarchy, per peer", bytes_per_peer, "B", 32) && is_quick;
}

}  // namespace
}  // namespace topocoll

int main() {
  using namespace topocoll;
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("topocoll-scale-{}", getpid());
  const std::vector<bool> met{
      loads_quickly("topology.conf", write_conf, path),
      loads_quickly("topology.yaml", write_yaml, path),
      loads_quickly("ibnetdiscover", write_ibnetdiscover, path),
      loads_quickly("a host map", write_csv, path),  // which the jobs below run on
      maps_quickly(15'625, 64, false, path),
      maps_quickly(15'625, 64, true, path),
      maps_quickly(host_count, 10, true, path),
      maps_quickly(host_count, 1, true, path),
  };
  std::filesystem::remove(path);
  return std::ranges::count(met, false) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
