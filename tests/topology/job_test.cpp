#include <map>
#include <random>

#include <fmt/core.h>

#include "helpers.hpp"
#include "topology/choose_source.hpp"
#include "topology/hierarchy.hpp"
#include "topology/map_job.hpp"

namespace topocoll::testing {
namespace {

/// A made-up file tree and environment.
struct MadeUpSite {
  TemporaryFolder files;
  std::map<std::string, std::string> variables;

  Surroundings surroundings() const {
    return {files.path(),
            [this](const char* name) { return variables.contains(name) ? variables.at(name).c_str() : nullptr; }};
  }

  void add_interface(const std::string& name, const std::string& mac, const std::string& assign_type) const {
    files.write("sys/class/net/" + name + "/address", mac + '\n');
    files.write("sys/class/net/" + name + "/addr_assign_type", assign_type + '\n');
  }

  ChosenNetwork choose(const std::vector<NodeClues>& nodes, const DiscoveryOptions& options = {}) const {
    return choose_source(nodes, options, surroundings());
  }
};

std::string why_not(const ChosenNetwork& chosen, const std::string& source) {
  const auto entry = std::ranges::find(chosen.passed_over, source, &PassedOver::source);
  return entry == chosen.passed_over.end() ? "" : entry->reason;
}

NodeClues named(const std::string& host) { return {host, {}, "", "", ""}; }
NodeClues in_slurm(const std::string& host, const std::string& address, const std::string& pattern) {
  return {host, {}, address, pattern, ""};
}

JobMap job_of(std::vector<NodeReport> nodes, const DiscoveryOptions& options) {
  MappedJob job = map_job(std::move(nodes), options, MadeUpSite().surroundings());
  return {std::move(job.tables), std::move(job.description), {}};
}

TEST_CASE("a node reads Slingshot addresses from MACs, and prefers the driver's") {
  MadeUpSite site;
  site.add_interface("hsi1", "02:00:00:00:09:e2", "3");
  site.add_interface("hsn0", "02:00:00:00:07:ea", "3");
  site.add_interface("hsn1", "02:00:00:00:00:01", "0");
  site.add_interface("docker0", "02:42:ac:11:00:02", "3");
  site.files.write("etc/cray/xname", "x1000c2s3b0n1\n");
  site.variables = {{"SLURM_TOPOLOGY_ADDR", "s.a"}, {"SLURM_TOPOLOGY_ADDR_PATTERN", "switch.node"}};
  const NodeClues clues = collect_clues("a", site.surroundings());
  CHECK(clues.slingshot_addresses == std::vector<std::uint32_t>{0x7ea, 0x9e2});
  CHECK(clues.xname == "x1000c2s3b0n1");
  CHECK(clues.slurm_address + ' ' + clues.slurm_pattern == "s.a switch.node");

  site.files.write("sys/class/cxi_user/cxi0/device/properties/nid", "0xf012c3\n");
  CHECK(collect_clues("a", site.surroundings()).slingshot_addresses == std::vector<std::uint32_t>{0x12c3});
}

TEST_CASE("a Slingshot address is a group and a switch, or on a fat tree only a switch") {
  const std::vector<NodeClues> nodes{{"a", {0x7ea}, "", "", ""}, {"b", {0x9e2, 0xa22}, "", "", ""}};
  CHECK(placements(MadeUpSite().choose(nodes).network) == "a=0/31 b=1/7");
  CHECK(placements(MadeUpSite().choose(nodes, {"", "", "", "none"}).network) == "a=all/0/31 b=all/1/7");
}

TEST_CASE("Slurm's variables may hold hostlists, empty fields and blocks") {
  const std::string pattern = "switch.switch.switch.node";
  const std::vector<NodeClues> nodes{in_slurm("a", "top.s[06,14-15].x.cn1", pattern),
                                     in_slurm("b", "top.s[15-16].y.cn2", pattern),
                                     in_slurm("c", "other..z.cn3", pattern), in_slurm("d", "b1.cn4", "block.node")};
  CHECK(placements(MadeUpSite().choose(nodes).network) == "a=s06/x b=s06/y c=other/z d=b1/b1");
  CHECK(placements(MadeUpSite().choose(nodes, {"", "", "", "2"}).network) == "a=top/x b=top/y c=other/z d=b1/b1");
}

TEST_CASE("Slurm's variables are passed over when they cannot be trusted") {
  const auto reason = [](const NodeClues& second) {
    return why_not(MadeUpSite().choose({in_slurm("a", "x.a", "switch.node"), second}), "slurm-env");
  };
  check_mentions(reason(in_slurm("b", "x.a", "switch.node")), "the launcher copied it");
  check_mentions(reason(in_slurm("b", "b", "node")), "names no switch");
  check_mentions(reason(in_slurm("b", "switch.1.2.b", "switch.node")), "other fields than its pattern");
  check_mentions(reason(in_slurm("b", "s[1-99999999999].b", "switch.node")), "past the limit");
  check_mentions(reason(named("b")), "is not set on b");
}

TEST_CASE("if one node lacks a source, all move to the next") {
  MadeUpSite site;
  std::vector<NodeClues> nodes{{"n01", {0x7ea}, "x.n01", "switch.node", "x1000c0s0b0n0"},
                               {"n04", {0x9e2}, "y.n04", "switch.node", "x1001c7s0b0n0"}};
  site.variables["SLURM_CONF"] = site.files.path() + "/site/slurm.conf";
  site.files.write("site/topology.conf", "SwitchName=conf Nodes=n[01-04]");
  CHECK(site.choose(nodes, {fixture_path("dragonfly.csv"), "", "", ""}).source == "file");
  CHECK(site.choose(nodes).source == "slingshot");
  CHECK(why_not(site.choose(nodes), "xname") == "slingshot is trusted more");
  CHECK(site.choose(nodes, {"", "", " XName", ""}).source == "xname");

  nodes[1].slingshot_addresses = {0x7ea};
  check_mentions(why_not(site.choose(nodes), "slingshot"), "both have the address 0x7ea");
  nodes[1].slingshot_addresses.clear();
  CHECK(site.choose(nodes).source == "slurm-env");
  CHECK(why_not(site.choose(nodes), "slingshot") == "n04 has no Slingshot address");

  nodes[1].slurm_address.clear();
  CHECK(site.choose(nodes).file.ends_with("site/topology.conf"));
  site.files.write("site/topology.yaml", fixture("tree.yaml"));
  CHECK(site.choose(nodes).file.ends_with("site/topology.yaml"));

  site.files.write("site/topology.yaml", "- topology: [");
  CHECK(placements(site.choose(nodes).network) == "n01=x1000/c0 n04=x1001/c7");
  check_mentions(why_not(site.choose(nodes), "slurm-file"), "is not valid YAML");

  nodes[1].xname = "x1001c7";
  CHECK(placements(site.choose(nodes).network) == "n01=all/all n04=all/all");
  CHECK(site.choose(nodes).passed_over.size() == 5);
}

TEST_CASE("configless Slurm, and host names that are xnames") {
  const MadeUpSite site;
  CHECK(placements(site.choose({named("x4204c1s0b0n0.hsn")}).network) == "x4204c1s0b0n0.hsn=x4204/c1");
  site.files.write("run/slurm/conf/topology.conf", fixture("tree.conf"));
  CHECK(site.choose({named("n01.site")}).source == "slurm-file");
  check_mentions(why_not(site.choose({named("login")}), "slurm-file"), "'login' is missing");
}

TEST_CASE("what the user names must work") {
  const auto error = [](const DiscoveryOptions& options) {
    return error_from([&] { MadeUpSite().choose({named("n01"), named("n99")}, options); });
  };
  check_mentions(error({fixture_path("tree.conf"), "", "", ""}), "tree.conf: the job's host 'n99' is missing (1 of");
  check_mentions(error({"", "", "slingshot", ""}), "slingshot is unusable: n01 has no Slingshot address");
  check_mentions(error({"", "", "file", ""}), "TOPOCOLL_TOPOLOGY is not set");
  check_mentions(error({"", "", "slurm", ""}), "must be one of auto, file, slingshot, slurm-env");
}

TEST_CASE("places are numbered by their lowest ranks, and links by the job's switches") {
  const JobMap job = job_of({{named("n01"), {3, 1}, {{7, 7, 7}, {9, 7, 7}}},
                             {named("n04"), {0, 2}, {{}, {}}},
                             {named("n05"), {4}, {{5, 5, 5}}}},
                            {fixture_path("dragonfly.csv"), "", "", ""});
  CHECK(job.place_of(0) == Place{0, 0, 0, 0, 0, 0});
  CHECK(job.place_of(1) == Place{0, 0, 0, 1, 1, 1});
  CHECK(job.place_of(3) == Place{1, 0, 0, 1, 1, 1});
  CHECK(job.place_of(4) == Place{0, 0, 0, 2, 2, 0});
  CHECK(job.description().groups == std::vector<std::string>{"east", "west"});
  REQUIRE(job.global_links().size() == 1);
  CHECK(job.global_links()[0] == GlobalLink{1, 1, 0, 2});

  const JobMap sparse =
      job_of({{named("n01"), {0}, {{}}}, {named("n04"), {1}, {{}}}}, {fixture_path("dragonfly.csv"), "", "", ""});
  REQUIRE(sparse.global_links().size() == 1);
  CHECK(sparse.global_links()[0] == GlobalLink{0, 0, 1, GlobalLink::unoccupied});
}

TEST_CASE("pretended hosts replace the real ones") {
  const TemporaryFolder folder;
  const auto pretend = [&](const std::string& hosts) {
    return job_of({{{"real", {0x7ea}, "", "", ""}, {0, 1, 2}, {{}, {}, {}}}, {named("other"), {3}, {{}}}},
                  {"", folder.write("hosts", hosts), "", ""});
  };
  const JobMap job = pretend("b\r\n\r\na # second\r\nB\r\nc\r\nspare\r\n");
  CHECK(job.description().hosts == std::vector<std::string>{"b", "a", "c"});
  CHECK(job.description().source == "hosts");
  CHECK(job.place_of(2).node == 0);
  check_mentions(error_from([&] { pretend("a\nb\n"); }), "hosts:2: ends after 2 host names, but each of the 4");
  check_mentions(error_from([&] { pretend("a slots=4\n"); }), "hosts:1: 'a slots=4' is not one host name");
  check_mentions(error_from([&] { pretend("a\nb\nc\na\n"); }), "hosts:4: the ranks of 'a' run on different machines");
}

TEST_CASE("ranks share a domain of the hierarchy exactly when the file puts them together") {
  const TemporaryFolder folder;
  std::mt19937 random(7);
  for (int trial = 0; trial < 100; ++trial) {
    constexpr int hosts = 9;
    std::vector<Place> truth_of_host;
    std::string map = "host,group,switch\n";
    for (int host = 0; host < hosts; ++host) {
      const Place& place = truth_of_host.emplace_back(Place{0, 0, 0, host, static_cast<int>(random() % (1 + trial % 3)),
                                                            static_cast<int>(random() % (1 + trial % 4))});
      map += fmt::format("h{},{},{}\n", host, place.group, place.network_switch);
    }
    std::vector<NodeReport> nodes(hosts);
    std::vector<Place> truth(2 + random() % 25);
    for (int rank = 0; rank < std::ssize(truth); ++rank) {
      const Seat seat{static_cast<std::uint16_t>(random() % 2), 0, static_cast<std::uint16_t>(random() % 2)};
      truth[rank] = truth_of_host[random() % hosts];
      truth[rank].cache = seat.cache;
      truth[rank].package = seat.package;
      NodeReport& node = nodes[truth[rank].node];
      node.clues.host = fmt::format("h{}", truth[rank].node);
      node.ranks.push_back(rank);
      node.seats.push_back(seat);
    }
    std::erase_if(nodes, [](const NodeReport& node) { return node.ranks.empty(); });
    const JobMap job = job_of(nodes, {folder.write("map", map), "", "", ""});

    std::vector<Place> places(truth.size());
    for (int rank = 0; rank < job.size(); ++rank) places[rank] = job.place_of(rank);
    const Hierarchy hierarchy(places);
    int wrong_pairs = 0;
    for (const Tier& tier : hierarchy.tiers())
      for (int a = 0; a < job.size(); ++a)
        for (int b = 0; b < a; ++b)
          wrong_pairs += (tier.domain_at(hierarchy.position_of(a)) == tier.domain_at(hierarchy.position_of(b))) !=
                         (shared_level(truth[a], truth[b]) <= tier.level);
    REQUIRE(wrong_pairs == 0);
    REQUIRE(hierarchy.tiers().back().domains() == 1);
  }
}

}  // namespace
}  // namespace topocoll::testing
