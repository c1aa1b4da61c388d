#include <cstdlib>
#include <filesystem>
#include <random>

#include <unistd.h>

#include "algorithms/verification/placements.hpp"
#include "catch.hpp"
#include "selection/choice_cache.hpp"
#include "selection/config/config_file.hpp"
#include "selection/config/keys.hpp"
#include "selection/config/rewrite.hpp"
#include "topology/input_error.hpp"

namespace topocoll {
namespace {

namespace fs = std::filesystem;

Settings loaded(const std::string& text, const std::string& path = "etc/a.toml") {
  Settings settings;
  apply_config(settings, TextFile::from_bytes(path, text));
  return settings;
}

std::string complaint_about(const std::string& text) {
  try {
    loaded(text, "a.toml");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string rule_table(const std::string& collective, const std::string& algorithm, const std::string& more = "") {
  return "[[rule]]\ncollective = '" + collective + "'\nalgorithm = '" + algorithm + "'\n" + more + "\n";
}

struct ScratchFolder {
  ScratchFolder() { fs::create_directory(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { fs::remove_all(path); }

  std::string file(const std::string& name, const std::string& text) const {
    replace_file(path / name, text);
    return path / name;
  }

  fs::path path = fs::temp_directory_path() / ("topocoll-config-" + std::to_string(getpid()));
};

TEST_CASE("the reference page names every setting, and its examples load") {
  const std::string page = TextFile::read(TEST_FOLDER "/../../docs/configuration.md").text;
  for (const SettingName& setting : setting_names()) {
    CHECK(holds(page, "`" + std::string(setting.variable) + "`"));
    CHECK(holds(page, "`" + std::string(setting.key) + "`"));
  }
  std::vector<Settings> examples;
  for (std::size_t at = page.find("```toml\n"); at != std::string::npos; at = page.find("```toml\n", at + 1))
    examples.push_back(loaded(page.substr(at + 8, page.find("```", at + 8) - at - 8)));
  REQUIRE(examples.size() == 3);
  CHECK(examples[0].policy.reproducible);
  CHECK(examples[0].watchdog_seconds == 300);
  CHECK(examples[0].discovery.file == "etc/hosts.csv");
  REQUIRE(examples[1].policy.rules.size() == 5);
  CHECK(examples[1].policy.rules[2].size == Interval{65536, 4194304});
  CHECK(to_string(*examples[1].policy.rules[2].request) == "glf:radix=4");
  CHECK(examples[2].policy.model[Level::network_switch].shared_bandwidth == 50e9);
  CHECK(examples[2].policy.model[Level::machine].eager_limit == 8192);
  CHECK(examples[2].policy.model.group_pair_bandwidth == 12.5e9);
}

TEST_CASE("a config reads alike however it was saved") {
  const Settings settings = loaded(
      "\xEF\xBB\xBFShared-Memory = 'OFF'\r\n\r\n[MODEL.Core]\r\ncopy_rate = ' 2gB/S '\r\n[calibration.core]\r\n"
      "copy_rate = 1e9\r\nreduction_rate = 3000000000");
  CHECK_FALSE(settings.shared_memory);
  CHECK(settings.policy.model.copy_rate == 2e9);
  CHECK(settings.policy.model.reduction_rate == 3e9);
}

TEST_CASE("a mistake in a config is named with its line") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"\nreproducable = true", "a.toml:2: unknown key 'reproducable'; did you mean 'reproducible'?"},
      {"[model.swich]", "a.toml:1: unknown key 'swich'; did you mean 'switch'?"},
      {"[model.node]\nlatency = '3 uss'", "a.toml:2: unknown unit 'uss'; did you mean 'us'?"},
      {"[model.node]\nlatency = -1.0", "a.toml:2: '-1' is negative"},
      {"[model.node]\nlatency = nan", "a.toml:2: 'nan' is not finite"},
      {"[model.node]\nlatency = '1,5 us'", "comma"},
      {"[model.node]\neager_limit = inf", "a.toml:2: "},
      {"[model.node]\nflow_bandwidth = 0", "a.toml:2: '0' is below 1 B/s"},
      {"[model.node]\nflow_bandwidth = '200 Gb/s'", "bits or bytes"},
      {"[model.node]\nlatency = 3 us", "a.toml:2: 'latency = 3 us' is not TOML"},
      {"[topology]\ncheck = true", "a.toml:2: 'check' belongs above the first table"},
      {"check = true\nCHECK = false", "given twice"},
      {"format = 2\nnew_key = 1", "a.toml:1: this topocoll reads format 1"},
      {"[rule]\ncollective = 'bcast'", "a.toml:1: each rule starts with double brackets"},
      {"[[rule]]\ncollective = 'bcast'", "a.toml:1: the rule names no 'algorithm'"},
      {rule_table("brodcast", "native"), "a.toml:2: unknown collective 'brodcast'; did you mean 'bcast'?"},
      {rule_table("bcast", "binomal"), "a.toml:3: unknown bcast algorithm 'binomal'; did you mean 'binomial'?"},
      {rule_table("bcast", "native", "size = '2MiB..1MiB'"), "a.toml:4: the range '2MiB..1MiB' is empty"},
      {rule_table("bcast", "native", "size = '1 KiBB..'"), "a.toml:4: in '1 KiBB': unknown unit"},
      {rule_table("bcast", "native", "nodes = '4-16'"), "two dots"},
      {rule_table("bcast", "native", "nodes = '..0'"), "a.toml:4: '0' is no count"},
      {std::string(5000, 'a'), "a.toml:1: the line is longer"},
      {std::string(2 << 20, '\n'), "larger than 1 MiB"},
  };
  for (const auto& [text, expected] : mistakes) {
    const std::string complaint = complaint_about(text);
    CAPTURE(complaint, expected);
    CHECK(holds(complaint, expected));
  }
}

TEST_CASE("variables lie over the user's file, and that over the site's") {
  const ScratchFolder folder;
  const auto site = folder.file("site.toml", "check = true\nwatchdog = 1\nreport = 'a'\nalgorithm = 'bcast=native'");
  setenv("TOPOCOLL_CONFIG",
         folder.file("own.toml", "watchdog = 2\nreport = 'b'\n" + rule_table("bcast", "auto")).c_str(), 1);
  setenv("TOPOCOLL_WATCHDOG", "3", 1);
  const Settings settings = parse_settings(read_settings_sources(site));
  unsetenv("TOPOCOLL_CONFIG");
  unsetenv("TOPOCOLL_WATCHDOG");
  CHECK(settings.check);
  CHECK(settings.report == (folder.path / "b").string());
  CHECK(settings.watchdog_seconds == 3);
  CHECK(choose(settings.policy, Placement(regular_placement(4, 2, 1)), {.collective = Collective::bcast}).algorithm);
  CHECK_FALSE(parse_settings(read_settings_sources(folder.path / "missing.toml")).check);
}

TEST_CASE("only names close to our variables get a warning") {
  const std::array<const char*, 7> environment{"TOPOCOLL_ALGORITHMS=x",
                                               "TOPOCOL_CONFIG=x",
                                               "TOPOCOLL_TOPOLOGY_GROUP=1",
                                               "TOPOCOLL_TOPOLOGY_SOURC=x",
                                               "TOPOCOLL_HOME=x",
                                               "PATH=x",
                                               nullptr};
  CHECK(warn_of_misspelt_variables(environment.data()) ==
        std::vector<std::string>{"TOPOCOLL_ALGORITHMS has no effect; did you mean TOPOCOLL_ALGORITHM?",
                                 "TOPOCOL_CONFIG has no effect; did you mean TOPOCOLL_CONFIG?",
                                 "TOPOCOLL_TOPOLOGY_SOURC has no effect; did you mean TOPOCOLL_TOPOLOGY_SOURCE?"});
}

TEST_CASE("a rule matches when all its conditions hold") {
  const Placement placement(regular_placement(22, 4, 2));
  const auto matches = [&](const std::string& condition, Collective collective = Collective::bcast) {
    const Policy policy = loaded(rule_table("all", "native", condition)).policy;
    return !choose(policy, placement, {.collective = collective, .bytes = has_common_size(collective) ? 1024U : 0U})
                .algorithm;
  };
  CHECK(matches("size = '1KiB'\nranks = 22\nnodes = '6..'\nranks_per_node = '..4'\ngroups = '3..3'"));
  for (const char* unmet :
       {"size = '..1023'", "size = '1025..'", "ranks = 21", "nodes = '7..'", "ranks_per_node = 2", "groups = 1"})
    CHECK_FALSE(matches(unmet));
  CHECK(matches("ranks = 22", Collective::alltoallv));
  CHECK_FALSE(matches("size = '..1GiB'", Collective::alltoallv));
}

TEST_CASE("reproducible mode passes over native for every reduction, and says so") {
  const Policy policy = loaded("reproducible = true\n" + rule_table("all", "native")).policy;
  const Placement placement(ragged_placement(13, 1));
  for (const std::string_view name : collective_names) {
    const Collective collective = parse_collective(name);
    const Choice choice = choose(policy, placement, {.collective = collective, .bytes = 104, .element = 8});
    CAPTURE(name);
    CHECK((choice.algorithm != nullptr) == reduces(collective));
    CHECK(choice.note == std::string("etc/a.toml:2: native was asked for") +
                             (reduces(collective) ? ", but it is not reproducible" : ""));
  }
}

TEST_CASE("cached choices keep the rules' limits, and do not depend on earlier calls") {
  const Policy policy = loaded(rule_table("allreduce", "native", "size = '1000..1010'")).policy;
  const Placement placement(regular_placement(12, 3, 2));
  ChoiceCache cache(policy, placement);
  std::mt19937 random(1);
  for (std::size_t bytes = 1100; bytes > 900; --bytes) {
    cache.choice_for({.collective = Collective::allreduce, .bytes = random() % 100'000});
    const Call call{.collective = Collective::allreduce, .bytes = bytes};
    const Choice fresh = ChoiceCache(policy, placement).choice_for(call);
    const Choice& cached = cache.choice_for(call);
    CHECK((cached.algorithm == nullptr) == (bytes >= 1000 && bytes <= 1010));
    CHECK(Request{cached.algorithm, cached.parameters} == Request{fresh.algorithm, fresh.parameters});
  }
  CHECK(cache.size() < 80);
}

TEST_CASE("the cache of choices is bounded") {
  const Policy policy = loaded(rule_table("all", "native")).policy;
  const Placement placement(regular_placement(10'000, 4, 100));
  ChoiceCache cache(policy, placement);
  for (int root = 0; root < placement.size(); ++root) cache.choice_for({.collective = Collective::bcast, .root = root});
  CHECK(cache.size() <= ChoiceCache::capacity);
}

TEST_CASE("rewriting a config keeps what people wrote") {
  const std::string mine = "# mine\n" + rule_table("bcast", "native");
  const auto is_calibration = [](std::string_view table) { return table.starts_with("[calibration."); };
  const std::string fresh = "[calibration.node]\n#| new\nlatency = 2\n";
  const std::string once = with_tables_replaced(
      {"a.toml", "[calibration.node]\n#| old\nlatency = 1 # too high?\n" + mine}, is_calibration, fresh);
  CHECK(once == "# too high?\n" + mine + fresh);
  CHECK(with_tables_replaced({"a.toml", once}, is_calibration, fresh) == once);
  CHECK(with_tables_replaced({"a.toml", ""}, is_calibration, fresh) == "format = 1\n\n" + fresh);

  const ScratchFolder folder;
  CHECK_THROWS_AS(read_config_to_rewrite(folder.file("notes.txt", "My notes")), InputError);
  CHECK_THROWS_AS(read_config_to_rewrite(folder.path / "missing/a.toml"), InputError);
  fs::create_symlink(folder.file("real.toml", mine), folder.path / "link.toml");
  replace_file(folder.path / "link.toml", once);
  CHECK(TextFile::read(folder.path / "real.toml").text == once);
}

}  // namespace
}  // namespace topocoll
