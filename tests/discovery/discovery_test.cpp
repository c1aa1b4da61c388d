// Runs discover() on any number of ranks, from two up, on one machine.
#include "runtime/discovery.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "topology/input_error.hpp"
#include "transport/exchange.hpp"

namespace topocoll {
namespace {

void expect(bool holds, std::string_view claim) {
  if (holds) return;
  fmt::print(stderr, "rank {}: it is not true that {}\n", rank_in(MPI_COMM_WORLD), claim);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/// A file that only rank 0 knows the path of, so that no other rank can read it.
class FirstRanksFile {
 public:
  FirstRanksFile(std::string_view name, std::string_view text) {
    if (rank_in(MPI_COMM_WORLD) != 0) return;
    path_ = std::filesystem::temp_directory_path() / fmt::format("topocoll-{}-{}", getpid(), name);
    std::ofstream(path_) << text;
  }
  FirstRanksFile(const FirstRanksFile&) = delete;
  FirstRanksFile& operator=(const FirstRanksFile&) = delete;
  ~FirstRanksFile() { std::remove(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Deals the ranks to the hosts c, b and a in turn.
std::string round_robin_hosts() {
  std::string text;
  for (int rank = 0; rank < size_of(MPI_COMM_WORLD); ++rank) text += fmt::format("{}.cluster\n", "cba"[rank % 3]);
  return text;
}

std::string error_of(const DiscoveryOptions& options) {
  try {
    discover(MPI_COMM_WORLD, MPI_COMM_WORLD, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

void one_machine_is_one_node() {
  const JobMap job = discover(MPI_COMM_WORLD, MPI_COMM_WORLD, {});
  expect(job.size() == size_of(MPI_COMM_WORLD) && job.node_count() == 1, "the job is one node");
  expect(job.l2_bytes() == 1 << 20 && job.l3_bytes() == 8 << 20, "every rank learns the cache sizes");
  expect(job.description().hosts.size() == (rank_in(MPI_COMM_WORLD) == 0 ? 1 : 0), "rank 0 alone keeps names");
}

void nodes_need_not_be_in_rank_order() {
  const int rank = rank_in(MPI_COMM_WORLD);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &node);
  const JobMap job = discover(MPI_COMM_WORLD, node, {"", "", "hosts", ""});
  MPI_Comm_free(&node);
  for (int peer = 0; peer < job.size(); ++peer) expect(job.place_of(peer).node == peer % 2, "nodes alternate");
}

void files_place_pretended_hosts() {
  const FirstRanksFile hosts("hosts", round_robin_hosts());
  const FirstRanksFile map("map",
                           "host,group,switch\na,west,1\nb,east,1\nc,west,2\n"
                           "group_a,switch_a,group_b,switch_b\nwest,2,east,1\n");
  const JobMap job = discover(MPI_COMM_WORLD, MPI_COMM_WORLD, {map.path(), hosts.path(), "", ""});
  for (int peer = 0; peer < job.size(); ++peer) {
    const Place place = job.place_of(peer);
    expect(place.node == peer % 3 && place.network_switch == peer % 3, "hosts and switches go by their lowest ranks");
    expect(place.group == (peer % 3 == 1 ? 1 : 0), "b alone is in the second group");
  }
  expect(job.global_links().size() == 1 && job.global_links()[0] == GlobalLink{0, 0, 1, 1}, "all learn the link");
}

void mistakes_reach_every_rank() {
  const FirstRanksFile hosts("hosts", round_robin_hosts());
  const FirstRanksFile map("map", "host,group,switch\na,0,0\nc,0,0\n");
  const std::string error = error_of({map.path(), hosts.path(), "", ""});
  expect(error.find("'b.cluster' is missing") != std::string::npos, "the missing host is named");
  expect(error == broadcast_text(error, MPI_COMM_WORLD), "all ranks have the same message");
  expect(error_of({"", "", "carrier-pigeon", ""}).find("must be one of") != std::string::npos, "sources are checked");
}

}  // namespace
}  // namespace topocoll

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  setenv("HWLOC_SYNTHETIC", "package:1 l3:1(size=8388608) l2:2(size=1048576) core:1 pu:1", 1);
  unsetenv("HWLOC_XMLFILE");
  topocoll::one_machine_is_one_node();
  topocoll::nodes_need_not_be_in_rank_order();
  topocoll::files_place_pretended_hosts();
  topocoll::mistakes_reach_every_rank();
  MPI_Finalize();
}
