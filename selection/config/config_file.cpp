#include "selection/config/config_file.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <vector>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "selection/config/keys.hpp"
#include "topology/input_error.hpp"
#include "topology/spelling.hpp"

namespace topocoll {
namespace {

constexpr std::size_t largest_config = std::size_t{1} << 20;
/// Also bounds how deeply dotted keys make the parser recurse.
constexpr std::size_t longest_config_line = 4096;

toml::table parse_toml(const TextFile& file) {
  if (file.text.size() > largest_config) Where{file.path}.fail("is larger than 1 MiB, the limit for a config file");
  std::vector<std::string_view> lines{""};
  for (Lines reader(file); const std::optional<std::string_view> line = reader.next();)
    if (lines.emplace_back(*line).size() > longest_config_line)
      reader.where().fail(fmt::format("the line is longer than {} characters", longest_config_line));
  try {
    return toml::parse(file.text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = std::min<std::size_t>(error.source().begin.line, lines.size() - 1);
    Where{file.path, static_cast<int>(line)}.fail(
        fmt::format("{} is not TOML (text, ranges and figures with units need plain double quotes): {}",
                    quote(trim(lines[line])), error.description()));
  }
}

class ConfigReader {
 public:
  ConfigReader(Settings& settings, const TextFile& file) : settings_(settings), file_(file) {}

  void read() {
    // In order of precedence: later figures and earlier rules win.
    Keys keys{
        {"format", [&](Node& node) { check_format(node); }},    {"topology", [&](Node& node) { read_topology(node); }},
        {"calibration", [&](Node& node) { read_model(node); }}, {"model", [&](Node& node) { read_model(node); }},
        {"algorithm", [&](Node& node) { read_forced(node); }},  {"rule", [&](Node& node) { read_rules(node); }},
        {"tuned_rule", [&](Node& node) { read_rules(node); }}};
    add_settings(keys, "");
    const toml::table document = parse_toml(file_);
    if (Node* const format = document.get("format")) check_format(*format);  // before it can cause other errors
    read_table(document, keys);
    settings_.policy.rules.insert(settings_.policy.rules.begin(), rules_.begin(), rules_.end());
  }

 private:
  using Node = const toml::node;
  struct Key {
    std::string_view name;
    std::function<void(Node&)> read;
  };
  using Keys = std::vector<Key>;

  Where where(Node& node) const { return {file_.path, static_cast<int>(node.source().begin.line)}; }
  std::string origin(Node& node) const { return fmt::format("{}:{}", file_.path, where(node).line); }

  /// Hands a plain value to `use` as text, so that keys and variables are read alike.
  void with_text(Node& node, const std::function<void(std::string_view)>& use) const {
    try {
      if (const auto* text = node.as_string()) return use(text->get());
      if (const auto* truth = node.as_boolean()) return use(truth->get() ? "true" : "false");
      if (const auto* whole = node.as_integer()) return use(std::to_string(whole->get()));
      if (const auto* real = node.as_floating_point()) return use(fmt::format("{}", real->get()));
    } catch (const InputError& error) {
      where(node).fail(error.what());
    }
    where(node).fail("one text, number or switch belongs here");
  }

  /// Reads the entries in the order of `keys`.
  void read_table(Node& node, const Keys& keys) const {
    if (!node.is_table()) where(node).fail(fmt::format("a table belongs here, with keys such as '{}'", keys[0].name));
    std::vector<std::string_view> names(keys.size());
    std::ranges::transform(keys, names.begin(), &Key::name);
    std::vector<Node*> values(keys.size());
    for (const auto& [written, value] : *node.as_table()) {
      std::string name = folded(written.str());
      std::ranges::replace(name, '-', '_');
      const std::size_t index = std::ranges::find(names, name) - names.begin();
      if (index == names.size()) where(value).fail(unknown_key(name, names));
      if (values[index]) where(value).fail(fmt::format("'{}' is given twice", name));
      values[index] = &value;
    }
    for (std::size_t index = 0; index < keys.size(); ++index)
      if (values[index]) keys[index].read(*values[index]);
  }

  static std::string unknown_key(std::string_view name, std::span<const std::string_view> valid) {
    for (const SettingName& setting : setting_names())
      if (setting.key == name)
        return fmt::format("'{}' belongs {}", name,
                           setting.table.empty() ? "above the first table" : fmt::format("in [{}]", setting.table));
    if (std::ranges::count(parameter_names, name) > 0)
      return fmt::format("'{0}' is no key; a parameter follows its algorithm's name, as in NAME:{0}=VALUE", name);
    return unknown_name("key", name, valid);
  }

  void check_format(Node& node) const {
    with_text(node, [](std::string_view text) {
      if (parse_number(text) != config_format)
        throw InputError(fmt::format("this topocoll reads format {}, not {}", config_format, quote(text)));
    });
  }

  void add_settings(Keys& keys, std::string_view table) {
    for (const SettingName& setting : setting_names())
      if (setting.table == table) keys.push_back({setting.key, [&](Node& node) { read_setting(node, setting); }});
  }

  void read_setting(Node& node, const SettingName& setting) {
    with_text(node, [&](std::string_view text) {
      if (!setting.is_path || text.empty()) return setting.apply(settings_, text);
      setting.apply(settings_, (std::filesystem::path(file_.path).parent_path() / text).string());
    });
  }

  void read_topology(Node& node) {
    Keys keys;
    add_settings(keys, "topology");
    read_table(node, keys);
  }

  template <class Owner>
  Keys figure_keys(Owner& owner, std::type_identity_t<std::span<const Figure<Owner>>> figures) const {
    Keys keys;
    for (const Figure<Owner>& figure : figures) {
      const auto set = [&](std::string_view text) { owner.*figure.member = parse_quantity(figure.quantity, text); };
      keys.push_back({figure.key, [this, set](Node& node) { with_text(node, set); }});
    }
    return keys;
  }

  void read_model(Node& node) {
    settings_.is_calibrated = true;
    Model& model = settings_.policy.model;
    Keys tables{{"core", [&](Node& table) { read_table(table, figure_keys(model, core_figures)); }},
                {"gpu", [&](Node& table) { read_table(table, figure_keys(settings_.policy.gpu, gpu_figures)); }}};
    for (std::size_t level = 0; level < level_count; ++level) {
      Keys keys = figure_keys(model.levels[level], level_figures);
      std::ranges::copy(figure_keys(model, pair_figures_of(static_cast<Level>(level))), std::back_inserter(keys));
      tables.push_back({level_tables[level], [this, keys](Node& table) { read_table(table, keys); }});
    }
    read_table(node, tables);
  }

  /// As rules without conditions, so that a user's rules come before what the site forces.
  void read_forced(Node& node) {
    Policy named;
    with_text(node, [&](std::string_view text) { force_algorithms(named, text); });
    for (std::size_t index = 0; index < named.forced.size(); ++index)
      if (const std::optional<Request>& request = named.forced[index])
        rules_.push_back(
            {.collective = static_cast<Collective>(index), .request = request, .origin = origin(node), .memory = {}});
  }

  void read_rules(Node& node) {
    if (!node.is_array()) where(node).fail("each rule starts with double brackets, as in [[rule]]");
    for (Node& table : *node.as_array()) read_rule(table);
  }

  void read_rule(Node& table) {
    Rule rule{.origin = origin(table)};
    std::vector<Collective> collectives;
    Node* algorithm = nullptr;
    const auto range = [this](auto& interval, Interval (*parse)(std::string_view)) {
      return [this, &interval, parse](Node& node) { with_text(node, [&](auto text) { interval = parse(text); }); };
    };
    read_table(table,
               {{"collective", [&](Node& node) { add_collectives(node, collectives); }},
                {"size", range(rule.size, parse_sizes)},
                {"ranks", range(rule.ranks, parse_counts)},
                {"nodes", range(rule.nodes, parse_counts)},
                {"ranks_per_node", range(rule.ranks_per_node, parse_counts)},
                {"groups", range(rule.groups, parse_counts)},
                {"backend", [&](Node& node) { read_backends(node, rule); }},
                {"memory", [&](Node& node) { with_text(node, [&](auto text) { rule.memory = parse_memory(text); }); }},
                {"algorithm", [&](Node& node) { algorithm = &node; }}});
    if (collectives.empty()) where(table).fail("the rule names no 'collective'");
    if (!algorithm && !rule.backends) where(table).fail("the rule names no 'algorithm'");
    if (rule.backends && rule.memory == Memory::host)
      where(table).fail("a 'backend' is for device memory, not the host's");
    for (const Collective collective : collectives) {
      rule.collective = collective;
      if (algorithm)
        with_text(*algorithm, [&](std::string_view text) {
          if (folded(text) != "auto") rule.request = parse_request(collective, text);
        });
      if (rule.backends && rule.request && !rule.request->algorithm)
        where(table).fail("'native' cannot go with a 'backend'; write backend = \"mpi\" alone");
      rules_.push_back(rule);
    }
  }

  void read_backends(Node& node, Rule& rule) const {
    rule.memory = Memory::device;
    if (const auto* list = node.as_array()) {
      for (Node& item : *list) read_backends(item, rule);
      return;
    }
    Backends named = rule.backends.value_or(Backends{});
    with_text(node, [&](std::string_view text) { named.add(parse_backends(text)); });
    rule.backends = named;
  }

  void add_collectives(Node& node, std::vector<Collective>& collectives) const {
    if (const auto* list = node.as_array()) {
      for (Node& item : *list) add_collectives(item, collectives);
      return;
    }
    with_text(node, [&](std::string_view text) {
      if (folded(text) != "all") return collectives.push_back(parse_collective(text));
      for (const std::string_view name : collective_names) collectives.push_back(parse_collective(name));
    });
  }

  Settings& settings_;
  const TextFile& file_;
  std::vector<Rule> rules_;
};

}  // namespace

void apply_config(Settings& settings, const TextFile& file) { ConfigReader(settings, file).read(); }

}  // namespace topocoll
