#include <algorithm>

#include <fmt/core.h>

#include "helpers.hpp"
#include "topology/nearest_nic.hpp"
#include "topology/seating.hpp"
#include "topology/views/view.hpp"

namespace topocoll::testing {
namespace {

using Kind = Graph::Kind;

HwlocNode synthetic_node(const char* description) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  HwlocNode node(HwlocNode::Detail::processors);
  unsetenv("HWLOC_SYNTHETIC");
  return node;
}

Level shared_by(const HwlocNode& node, const CpuBinding& a, const CpuBinding& b) {
  const std::vector<Seat> seats = seat_ranks(node, std::vector{a, b});
  const auto place = [](Seat seat) { return Place{seat.cache, seat.numa, seat.package, 0, 0, 0}; };
  return shared_level(place(seats[0]), place(seats[1]));
}

std::string drawn(const std::string& bytes, std::string (*draw)(const TopologyView&)) {
  return draw({parse(bytes), "test", "", {}, {}, {}});
}

TEST_CASE("ranks share the levels that neither can leave") {
  const HwlocNode node = synthetic_node("package:2 numa:2 l3:2(size=4096) l2:2(size=1024) core:1 pu:1");
  CHECK(shared_by(node, {0}, {1}) == Level::cache);
  CHECK(shared_by(node, {0}, {2}) == Level::numa);
  CHECK(shared_by(node, {0}, {4}) == Level::package);
  CHECK(shared_by(node, {0}, {8}) == Level::node);
  CHECK(shared_by(node, {0, 1}, {1}) == Level::cache);
  CHECK(shared_by(node, {0, 2}, {0, 2}) == Level::numa);
  CHECK(shared_by(node, {0, 7}, {1}) == Level::package);
  CHECK(shared_by(node, {}, {}) == Level::node);
  CHECK(shared_by(node, {999}, {0}) == Level::node);
  CHECK(node.cache_sizes().l2 == 1024);
  CHECK(node.cache_sizes().l3 == 4096);
}

TEST_CASE("nodes with one cache, with none, or with NUMA nodes inside a cache") {
  CHECK(shared_by(synthetic_node("package:1 l3:1 core:4 pu:2"), {}, {3}) == Level::cache);
  CHECK(shared_by(synthetic_node("pu:4"), {0}, {3}) == Level::cache);
  CHECK(shared_by(synthetic_node("package:1 l3:1 numa:2 core:2 pu:1"), {0}, {2}) == Level::package);
}

TEST_CASE("this process is bound somewhere on this node") {
  REQUIRE(!own_binding().empty());
  Graph graph;
  CHECK(HwlocNode(HwlocNode::Detail::processors).add_to(graph, Graph::root).at(own_binding().front()) != Graph::none);
}

TEST_CASE("GPUs count once each, by PCI address, and know their links and neighbours") {
  const Network network = parse(fixture("gpu_node.xml"));
  const Graph& graph = network.graph();
  const std::vector<Graph::Id> gpus = graph.below(Graph::root, Kind::gpu);
  const std::vector<Graph::Id> nics = graph.below(Graph::root, Kind::nic);
  REQUIRE(gpus.size() == 3);
  REQUIRE(nics.size() == 1);
  CHECK(graph[gpus[0]].name + ' ' + graph[gpus[2]].name + ' ' + graph[nics[0]].name == "cuda0 0000:80:00.0 mlx5_0");
  CHECK(graph.nearest(nics[0], Kind::gpu) == std::vector{gpus[0]});
  CHECK(graph.nearest(gpus[2], Kind::nic) == nics);
  CHECK(list_of_cores(graph, graph.nearest(nics[0], Kind::core)) == "cores 0-1");
  CHECK(list_of_cores(graph, graph.nearest(gpus[2], Kind::core)) == "cores 2-3");
  CHECK(describe(graph.uplink(gpus[0])) == "PCIe 32 GB/s");
  REQUIRE(graph.links().size() == 1);
  CHECK(describe(graph.links()[0]) == "NVLink 50 GB/s");
  CHECK(graph.gpu_islands() == std::vector<std::vector<Graph::Id>>{{gpus[0], gpus[1]}});
}

TEST_CASE("GPUs share out the RDMA adapters that are nearest to them") {
  Network network = parse("host,group,switch\na,0,0");
  Graph& graph = network.graph();
  const Graph::Id near = graph.add({Kind::pcie_bridge, network.hosts().front(), "near", {}});
  const Graph::Id far = graph.add({Kind::pcie_bridge, network.hosts().front(), "far", {}});
  graph.add({Kind::gpu, near, "cuda0", "0000:0a:00.0, a model"});
  graph.add({Kind::gpu, near, "0000:0b:00.0", {}});
  graph.add({Kind::gpu, far, "cuda2", "0000:80:00.0"});
  graph.add({Kind::nic, far, "eth0", {}});
  CHECK(!nearest_nic(graph, "0000:80:00.0"));
  for (const char* name : {"mlx5_0", "mlx5_1"}) graph.add({Kind::nic, near, name, {}});
  CHECK(nearest_nic(graph, "0000:0A:00.0") == "mlx5_0");
  CHECK(nearest_nic(graph, "0000:0B:00.0") == "mlx5_1");
  CHECK(nearest_nic(graph, "0000:80:00.0") == "mlx5_1");
  CHECK(!nearest_nic(graph, "0000:81:00.0"));
}

TEST_CASE("GPUs on different GPU switches are one island, which the picture draws as a hub") {
  Network network = parse("host,group,switch\na,0,0");
  Graph& graph = network.graph();
  std::vector<Graph::Id> gpus;
  for (const char* board : {"0", "1"}) {
    gpus.push_back(graph.add({Kind::gpu, network.hosts().front(), board, {}}));
    const Graph::Id gpu_switch = graph.add({Kind::gpu_switch, network.hosts().front(), board, {}});
    graph.join({gpus.back(), gpu_switch, Graph::Medium::nvlink, 25});
    graph.join({gpu_switch, gpus.back(), Graph::Medium::nvlink, 25});
  }
  CHECK(graph.gpu_islands() == std::vector<std::vector<Graph::Id>>{gpus});
  const std::string dot = draw_as_dot({std::move(network), "test", "", {}, {}, {}});
  check_mentions(dot, "2 GPU switches");
  check_mentions(dot, "1 × NVLink 25 GB/s");
}

TEST_CASE("hwloc XML that hwloc refuses gets a reason") {
  std::string xml = fixture("gpu_node.xml");
  check_refused(xml.substr(0, xml.size() / 2), "ends before </topology>");
  check_refused(xml.replace(xml.find("\"2.0\""), 5, "\"9.0\""), "f:3: is hwloc XML of version '9.0'");
}

TEST_CASE("the text tree puts like parts on one line") {
  check_mentions(drawn(fixture("dragonfly.csv"), draw_as_text),
                 "6 hosts on 5 switches in 3 groups\n"
                 "├─ group west: 3 hosts\n"
                 "│  ├─ switch s0: 2 hosts, n[01-02]\n"
                 "│  └─ switch s1: 1 host, n03\n");
  check_mentions(drawn(fixture("dragonfly.csv"), draw_as_text), "west/s0: global to east/s1");
  check_mentions(drawn(fixture("gpu_node.xml"), draw_as_text),
                 "nic mlx5_0 (0000:02:00.0): PCIe 32 GB/s, near cuda0, near cores 0-1");
}

TEST_CASE("names stay text in a picture") {
  const std::string dot = drawn("host,group,switch\na,<img src='x'/>&,\\N\nb,2,x", draw_as_dot);
  check_mentions(dot, "&lt;img src='x'/&gt;&amp;");
  check_mentions(dot, ">\\\\N<");
}

TEST_CASE("a picture of a large network drops detail") {
  const auto rows_drawn = [](int switches) {
    std::string map = "host,group,switch\n";
    for (int index = 0; index < switches; ++index) map += fmt::format("n{0}-[1-4],{1},{0}\n", index, index % 20);
    const std::string dot = drawn(map, draw_as_dot);
    int rows = 0;
    for (auto at = dot.find("<tr>"); at != std::string::npos; at = dot.find("<tr>", at + 1)) ++rows;
    return rows;
  };
  CHECK(rows_drawn(400) == 400 + 2 * 20);
  CHECK(rows_drawn(2000) == 2 * 20);
}

}  // namespace
}  // namespace topocoll::testing
