#include <random>

#include "helpers.hpp"
#include "topology/sources/host_map.hpp"
#include "topology/sources/hostlist.hpp"

namespace topocoll::testing {
namespace {

using Names = std::vector<std::string>;

Names expand(std::string_view list) { return HostlistExpander().expand(list, {"f", 1}); }

TEST_CASE("hostlists expand as Slurm's do") {
  CHECK(expand("n[08-11]") == Names{"n08", "n09", "n10", "n11"});
  CHECK(expand("n[099-100],m") == Names{"n099", "n100", "m"});
  CHECK(expand("n[9-10,3]") == Names{"n9", "n10", "n3"});
  CHECK(expand("r[0-1]b[1-2]") == Names{"r0b1", "r0b2", "r1b1", "r1b2"});
  CHECK(expand("n[1-2]-ib,,x, y") == Names{"n1-ib", "n2-ib", "x", "y"});
  CHECK(expand("n[18446744073709551615]") == Names{"n18446744073709551615"});
}

TEST_CASE("wrong and huge hostlists are refused") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"n[3-1]", "runs backwards"},
      {"n[1-", "'[' without"},
      {"n1]", "']' without"},
      {"n[]", "empty brackets"},
      {"n[a-b]", "where a number"},
      {"n[1-99999999999]", "past the limit"},
      {"n[0-18446744073709551615]", "past the limit"},
      {"a[1-999]b[1-999]c[1-999]", "past the limit"},
      {"a[1-300000],b[1-300000]", "past the limit"},
      {std::string(300, 'n'), "longer than 255"},
  };
  for (const auto& wrong : cases) check_mentions(error_from([&] { expand(wrong.first); }), wrong.second);
}

TEST_CASE("compressing names and expanding the list gives the names back") {
  CHECK(compress_hostlist(Names{"n10", "n9", "n12", "login", "m01-ib", "m02-ib"}) == "login,m[01-02]-ib,n[9-10,12]");
  CHECK(compress_hostlist(Names{"a", "a"}) == "a,a");
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::set<std::string> names;
    for (int count = 0; count < 30; ++count) {
      std::string name = "n";
      for (auto length = random() % 4; length > 0; --length) name += "0019x"[random() % 5];
      names.insert(name);
    }
    const Names back = expand(compress_hostlist(Names(names.begin(), names.end())));
    REQUIRE(std::multiset(back.begin(), back.end()) == std::multiset(names.begin(), names.end()));
  }
}

TEST_CASE("a host map saved by a spreadsheet reads like a clean one") {
  const std::string bytes = GENERATE(
      as<std::string>(), "host,group,switch\na,1,x\nb,2,x\n", "\xEF\xBB\xBFhost,group,switch\r\na,1,x\r\nb,2,x",
      "host,group,switch\ra,1,x\rb,2,x\r", "sep=;\nSwitch;HOST;Group\nx;a;1\n;;\n\nx;b;2\n",
      "The \"hosts, by switch\n\nHostname\tGroup\tSwitch\na\t1\tx\nb\t2\tx\n",
      "\thost\tgroup\tswitch\n\ta\t1\tx\n\tb\t2\tx",
      "\"host\",\"group\",\"switch\",\"note\"\n\"a\", \"1\" ,x,\"two\nlines, \"\"quoted\"\"\"\n b\xC2\xA0,2,x,,,\n",
      "# host, group\nhost,group,switch\na,1,x\n# c,1,x\nhost,group,switch\nb,2,x\n");
  CHECK(placements(parse(bytes)) == "a=1/x b=2/x");
}

TEST_CASE("a host map takes hostlists, and a column that is empty throughout") {
  CHECK(placements(parse("host,group,switch\n\"n[1,3]\",,x\nn2,,y")) == "n1=all/x n2=all/y n3=all/x");
  CHECK(placements(parse("host,group,switch\nn1,a,\nn2,b,")) == "n1=a/all n2=b/all");
}

TEST_CASE("the group level of a host map can be changed without merging switches") {
  CHECK(placements(parse("host,group,switch\na,1,x\nb,2,x", "none")) == "a=all/1/x b=all/2/x");
  CHECK(placements(parse("host,group,switch\na,1,x\nb,1,y", "Leaf")) == "a=1/x/1/x b=1/y/1/y");
  check_mentions(error_from([] { return GroupLevel("spine"); }), "must be leaf, none");
}

TEST_CASE("mistakes in a host map name their line") {
  const std::string head = "host,group,switch\na,1,x\n";
  const std::string links = "group_a,switch_a,group_b,switch_b\n";
  check_refused(head + "b,1,x\nA,2,y", "f:4: the host 'A' is a duplicate of line 2");
  check_refused(head + "b,,x", "f:3: 'b' has no group");
  check_refused(head + ",1,x", "f:3: has no host");
  check_refused(head + "n[1,2],1,x", "f:3: has more cells than the header");
  check_refused(head + "rack 7,1,x", "f:3: 'rack 7'");
  check_refused(head + "\"b,1,x\nc,1,x", "f:3: has a quote that is never closed");
  check_refused(head + links + "1,x,2,y", "f:4: no host is on switch 'y' of group '2'");
  check_refused(head + links + "1,x,1,x", "f:4: the link stays inside");
  check_refused("title\nhost,grup,switch\na,1,x", "f:2: the header has no column 'group'");
  check_refused("# topocoll host map, format 2\n" + head, "f:1: has format '2'");
  check_refused("host,group,switch\n", "f: names no host");
}

TEST_CASE("what is no topology file is refused") {
  check_refused("", "f: is empty");
  check_refused("# hosts\na,1,x\n", "f:2: 'a,1,x' begins no known format");
  check_refused(std::string("host,group,switch\na\0", 20), "f:2: holds binary data");
  check_refused("\xFF\xFEh", "UTF-16");
  check_mentions(error_from([] { TextFile::read("/dev/zero"); }), "holds binary data");
  check_mentions(error_from([] { TextFile::read(fixture_path("absent")); }), "No such file");
  check_mentions(error_from([] { TextFile::read(fixture_path("")); }), "Is a directory");
}

TEST_CASE("every format converts to a host map that reads the same") {
  for (const auto& file : std::filesystem::directory_iterator(fixture_path(""))) {
    const Network network = read_topology(TextFile::read(file.path()));
    const std::string converted = write_host_map(network);
    CHECK(placements(parse(converted)) == placements(network));
    CHECK(write_host_map(parse(converted)) == converted);
  }
  CHECK(parse(write_host_map(parse(fixture("dragonfly.csv")))).graph().links().size() == 3);
  CHECK(placements(parse(write_host_map(parse("host;group;switch\na;\"x,\"\"y\";#1")))) == "a=x,\"y/#1");
}

TEST_CASE("short and fully qualified host names match") {
  const Network network = parse("host,group,switch\n\"a,b.site,c.one,c.two,10.0.0.1\",0,0");
  const std::vector<Graph::Id>& hosts = network.hosts();
  CHECK(network.find_host("A.site.org") == hosts[0]);
  CHECK(network.find_host("b") == hosts[1]);
  CHECK(network.find_host("c.two") == hosts[3]);
  CHECK(network.find_host("c") == Network::ambiguous);
  CHECK(network.find_host("10.0.0.2") == Graph::none);
}

TEST_CASE("Slurm's three ways to write a tree read alike, at every group level") {
  const std::string text = fixture(GENERATE("tree.conf", "tree.scontrol", "tree.yaml"));
  CHECK(placements(parse(text)) ==
        "n01=pod0/leaf0 n02=pod0/leaf0 n03=pod0/leaf1 n04=pod1/leaf2 n05=pod1/leaf2 n06=spare/spare");
  CHECK(placements(parse(text, "leaf")) ==
        "n01=leaf0/leaf0 n02=leaf0/leaf0 n03=leaf1/leaf1 n04=leaf2/leaf2 n05=leaf2/leaf2 n06=spare/spare");
  CHECK(placements(parse(text, "5")) ==
        "n01=core/leaf0 n02=core/leaf0 n03=core/leaf1 n04=core/leaf2 n05=core/leaf2 n06=spare/spare");
  CHECK(placements(parse(text, "none")) ==
        "n01=all/leaf0 n02=all/leaf0 n03=all/leaf1 n04=all/leaf2 n05=all/leaf2 n06=all/spare");
}

TEST_CASE("topology.conf is read as leniently as Slurm reads it") {
  CHECK(placements(parse("switchname = L\tNODES = \"a,b\" # x\nSwitchName=l Nodes=b,\\\n   c \\\n LinkSpeed=1")) ==
        "a=L/L b=L/L c=l/l");
}

TEST_CASE("leaves that share a parent form one group") {
  CHECK(placements(parse("SwitchName=p Switches=x,y\nSwitchName=q Switches=y,z\nSwitchName=x Nodes=a\n"
                         "SwitchName=y Nodes=b\nSwitchName=z Nodes=c")) == "a=p/x b=p/y c=p/z");
}

TEST_CASE("blocks are switches, and the larger block sizes are the levels above") {
  const std::string paired = "n01=b0..b1/b0 n02=b0..b1/b0 n03=b0..b1/b1 n04=b0..b1/b1 n05=b2..b2/b2";
  CHECK(placements(parse(fixture("blocks.conf"))) == paired);
  CHECK(parse(fixture("blocks.conf"), "2").graph().children(Graph::root).size() == 1);
  CHECK(placements(parse("BlockName=b0 BlockIndex=0 Nodes=n[01-02] BlockSize=2\n"
                         "BlockName=b1 BlockIndex=1 Nodes=n[03-04] BlockSize=2\n"
                         "BlockName=b2 BlockIndex=2 Nodes=n05 BlockSize=2\n"
                         "AggregatedBlock=b[0-1] BlockIndex=3 Nodes=n[01-04] BlockSize=4\n")) == paired);
  CHECK(placements(parse("- topology: t\n  block:\n    block_sizes: [1, 2]\n"
                         "    blocks: [{block: x, nodes: a}, {block: y, nodes: b}]")) == "a=x..y/x b=x..y/y");
  CHECK(parse("- topology: t\n  flat: true").is_flat());
}

TEST_CASE("mistakes in Slurm's files name their line") {
  const std::string head = "SwitchName=x Nodes=a\n";
  check_refused(head + "SwitchName=x Nodes=b", "f:2: the switch 'x' is a duplicate of f:1");
  check_refused(head + "SwitchName=p Switches=X", "f:2: the switch 'p' has the child 'X', which is not defined");
  check_refused(head + "SwitchName=p Switches=x,q\nSwitchName=q Switches=p",
                "f:2: the switches form a cycle: p is below q is below p");
  check_refused(head + "SwitchName=p Switches=p", "f:2: the switches form a cycle");
  check_refused(head + "\nSwitchName=y Nodes=n[1-99999999999]", "f:3: 'n[1-99999999999]' takes the file past");
  check_refused("SwichName=y Nodes=b\n" + head, "f:1: 'SwichName' is not a key");
  check_refused(head + "SwitchName=y", "f:2: the switch 'y' has neither");
  check_refused(head + "SwitchName=y Nodes=b Switches=x", "f:2: the switch 'y' has both");
  check_refused(head + "BlockName=y Nodes=b", "f:2: mixes switches and blocks");
  check_refused("BlockName=y Nodes=b\nBlockSizes=4,6", "f:2: the block size 6 is not a multiple of 4");
  check_refused("- topology: t\n  tree:\n    switches:\n      - nodes: a", "f:4: the switch has no name");
  check_refused("- topology: t\n  tree:\n    switches:\n      - {switch: x, node: a}", "f:4: the switch has neither");
  check_refused("- topology: t\n  tree: [\n", "is not valid YAML");
  check_refused("- topology: t\n  torus: {}", "f:1: the topology is none of");
  check_refused("- topology: " + std::string(100'000, '['), "is not valid YAML");
}

TEST_CASE("Include is relative to the including file, and may not loop") {
  const TemporaryFolder folder;
  const std::string top = folder.write("top.conf", "Include racks/a.conf\nSwitchName=p Switches=x,y");
  folder.write("racks/a.conf", "SwitchName=x Nodes=a\ninclude \"b.conf\"");
  const auto read = [&] { return read_topology(TextFile::read(top)); };
  check_mentions(error_from(read), "a.conf:2: the Include fails");
  folder.write("racks/b.conf", "SwitchName=y Nodes=b");
  CHECK(placements(read()) == "a=p/x b=p/y");
  folder.write("racks/b.conf", "Include ../top.conf");
  check_mentions(error_from(read), "b.conf:1: the Include of '../top.conf' forms a loop");
}

TEST_CASE("both layouts of ibnetdiscover give hosts, leaves and the groups that share spines") {
  const std::string text = fixture(GENERATE("fabric.ibnetdiscover", "fabric.ibnetdiscover-p"));
  CHECK(placements(parse(text)) ==
        "n01=spine-1/leaf-a n02=spine-1/leaf-a n03=spine-1/leaf-b n04=S-0000000000000005/leaf-c");
  CHECK(parse(text, "2").graph().children(Graph::root).size() == 1);
}

TEST_CASE("a management host does not turn a spine into a leaf") {
  const std::string manager = "SW 4 9 0x4 4x HDR - CA 99 1 0x99 ( 'spine-1' - 'ufm HCA-1' )\n";
  check_mentions(placements(parse(fixture("fabric.ibnetdiscover-p") + manager)),
                 "n02=spine-1/leaf-a n03=spine-1/leaf-b");
}

TEST_CASE("a damaged ibnetdiscover line is refused") {
  check_refused("Switch 8 \"S-01\" # \"x\"\n[1] \"H-", "f:2: the far end");
  check_refused("Switch 8 \"S-01\"\nswitchguid=0x2\nSwi\n[1] \"H-03\" # \"a\"", "f:4: has a port that follows no");
  check_refused("SW 1 1 0x1 4x HDR - CA 2 1 0x2 ( 'x' - 'a", "f:1: the far end");
}

}  // namespace
}  // namespace topocoll::testing
