#include "topology/sources/host_map.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "topology/sources/csv_rows.hpp"
#include "topology/sources/hostlist.hpp"

namespace topocoll {
namespace {

constexpr std::string_view format_mark = "# topocoll host map, format ";
constexpr std::uint64_t format_version = 1;
constexpr std::array<std::string_view, 3> host_columns{"host", "group", "switch"};
constexpr std::array<std::string_view, 4> link_columns{"group_a", "switch_a", "group_b", "switch_b"};

/// Reads "Group A" as "group_a", and "Hostname" as "host".
std::string column_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::ranges::replace(name, ' ', '_');
  std::ranges::replace(name, '-', '_');
  return name == "hostname" || name == "host_name" ? "host" : name;
}

/// The columns of the table that this row heads, or none. Two of its names suffice, so that a missing column is
/// reported as such.
std::span<const std::string_view> table_headed_by(std::span<const std::string> row) {
  std::vector<std::string> names;
  names.reserve(row.size());
  for (const std::string& cell : row) names.push_back(column_name(cell));
  const auto is_in_row = [&](std::string_view name) { return std::ranges::find(names, name) != names.end(); };
  if (std::ranges::count_if(host_columns, is_in_row) >= 2) return host_columns;
  if (std::ranges::count_if(link_columns, is_in_row) >= 2) return link_columns;
  return {};
}

/// Splits without regard to quotes, which a title need not balance.
bool is_header_line(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (line = line.substr(0, 4096); !line.empty();) {
    std::string cell(take_until(line, {&separator, 1}));
    std::erase(cell, '"');
    cells.emplace_back(trim(cell));
  }
  return !table_headed_by(cells).empty();
}

/// The rows from the first header on. Titles may come before it.
std::optional<CsvRows> open_at_header(const TextFile& file) {
  constexpr int max_title_lines = 200;
  for (Lines lines(file); lines.where().line < max_title_lines;) {
    const Lines from_here = lines;
    const auto line = lines.next();
    if (!line) break;
    if (is_comment(*line)) continue;
    for (const char separator : {',', ';', '\t', '|'})
      if (is_header_line(*line, separator)) return CsvRows(from_here, separator);
  }
  return std::nullopt;
}

void check_format_version(const TextFile& file) {
  std::string_view text = file.text;
  if (text.starts_with('"')) text.remove_prefix(1);
  if (!text.starts_with(format_mark)) return;
  text.remove_prefix(format_mark.size());
  const std::string_view version = text.substr(0, text.find_first_not_of("0123456789"));
  if (parse_number(version) != format_version)
    Where{file.path, 1}.fail(fmt::format("has format {}, and this topocoll reads {}", quote(version), format_version));
}

class HostMapReader {
 public:
  HostMapReader(CsvRows rows, GroupLevel level) : rows_(std::move(rows)), level_(level) {}

  Network read() && {
    while (rows_.next()) {
      if (const auto table = table_headed_by(rows_.cells()); !table.empty())
        begin_table(table);
      else if (table_.size() == host_columns.size())
        read_hosts();
      else if (table_.size() == link_columns.size())
        read_link();
      else
        fail("has misplaced quotes in the header");
    }
    for (const Cable& cable : cables_) connect(cable);
    return std::move(network_);
  }

 private:
  struct Cable {
    std::array<std::string, link_columns.size()> ends;
    Where where;
  };

  [[noreturn]] void fail(std::string_view cause) const { rows_.where().fail(cause); }

  void begin_table(std::span<const std::string_view> names) {
    const std::vector<std::string>& header = rows_.cells();
    table_ = names;
    width_ = header.size();
    positions_.clear();
    for (const std::string_view name : names) {
      const auto matches = std::ranges::count(header, name, column_name);
      if (matches != 1) fail(fmt::format("the header has {} column '{}'", matches == 0 ? "no" : "more than one", name));
      positions_.push_back(std::ranges::find(header, name, column_name) - header.begin());
    }
  }

  std::string_view cell(std::size_t column) const {
    const std::vector<std::string>& row = rows_.cells();
    if (row.size() > width_) fail("has more cells than the header; a cell that holds the separator needs quotes");
    return positions_[column] < row.size() ? std::string_view(row[positions_[column]]) : std::string_view();
  }

  /// A column that is empty throughout is a level that the network lacks. Some empty cells could be merged ones.
  std::string_view level_name(std::size_t column, std::optional<bool>& column_is_empty) const {
    const std::string_view name = cell(column);
    if (!column_is_empty) column_is_empty = name.empty();
    if (name.empty() != *column_is_empty)
      fail(fmt::format("{} has {} {}, unlike the first host; fill that column in every row or in none", quote(cell(0)),
                       name.empty() ? "no" : "a", table_[column]));
    return name.empty() ? whole_network : name;
  }

  void read_hosts() {
    const std::vector<std::string> names = hostlists_.expand(cell(0), rows_.where());
    if (names.empty()) fail("has no host");
    const std::string_view group = level_name(1, no_groups_);
    const std::string_view leaf = level_name(2, no_switches_);
    if (*no_groups_ && *no_switches_) fail(fmt::format("{} has neither a group nor a switch", quote(cell(0))));
    const Graph::Id network_switch = network_.add_switch(level_, group, leaf);
    for (const std::string& name : names) {
      const auto [host, is_new] = network_.add_host(name, network_switch);
      if (!is_new) fail(fmt::format("the host {} is a duplicate of line {}", quote(name), line_of_part_[host]));
      line_of_part_.resize(host + 1, rows_.where().line);
    }
  }

  void read_link() {
    if (cables_.size() == max_names_in_file) fail(fmt::format("has more than {} links", max_names_in_file));
    Cable& cable = cables_.emplace_back(Cable{{}, rows_.where()});
    for (std::size_t column = 0; column < cable.ends.size(); ++column)
      cable.ends.at(column) = cell(column).empty() ? whole_network : cell(column);
    if (cable.ends[0] == cable.ends[2]) fail(fmt::format("the link stays inside group {}", quote(cable.ends[0])));
  }

  void connect(const Cable& cable) {
    const auto find = [&](std::string_view group, std::string_view leaf) {
      const Graph::Id found = network_.find_switch(level_.group_name(group, leaf), level_.switch_name(group, leaf));
      if (found == Graph::none)
        cable.where.fail(fmt::format("no host is on switch {} of group {}", quote(leaf), quote(group)));
      return found;
    };
    const Graph::Id a = find(cable.ends[0], cable.ends[1]);
    const Graph::Id b = find(cable.ends[2], cable.ends[3]);
    if (network_.group_of(a) != network_.group_of(b)) network_.graph().join({a, b, Graph::Medium::global});
  }

  CsvRows rows_;
  GroupLevel level_;
  Network network_;
  HostlistExpander hostlists_;
  std::span<const std::string_view> table_;  ///< the columns of the table being read
  std::vector<std::size_t> positions_;       ///< of each of them in a row
  std::size_t width_ = 0;
  std::optional<bool> no_groups_;
  std::optional<bool> no_switches_;
  std::vector<int> line_of_part_;
  std::vector<Cable> cables_;
};

}  // namespace

bool looks_like_host_map(const TextFile& file) { return open_at_header(file).has_value(); }

Network read_host_map(const TextFile& file, GroupLevel level) {
  check_format_version(file);
  std::optional<CsvRows> rows = open_at_header(file);
  if (!rows) Where{file.path, 1}.fail("lacks the header host,group,switch");
  return HostMapReader(std::move(*rows), level).read();
}

std::string write_host_map(const Network& network) {
  const Graph& graph = network.graph();
  const auto group_and_switch = [&](Graph::Id id) {
    return csv_cell(graph[network.group_of(id)].name) + ',' + csv_cell(graph[id].name);
  };
  std::string text = fmt::format("{}{}\nhost,group,switch\n", format_mark, format_version);
  for (const Graph::Id host : network.hosts())
    text += fmt::format("{},{}\n", csv_cell(graph[host].name), group_and_switch(network.switch_of(host)));

  std::string links;
  for (const Graph::Link& link : graph.links())
    if (link.medium == Graph::Medium::global)
      links += fmt::format("{},{}\n", group_and_switch(link.a), group_and_switch(link.b));
  return links.empty() ? text : text + "\ngroup_a,switch_a,group_b,switch_b\n" + links;
}

}  // namespace topocoll
