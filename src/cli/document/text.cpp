#include "topology/sources/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/document/document.hpp"

namespace topocoll::cli {
namespace {

constexpr int document_format = 1;
constexpr std::array<std::string_view, 6> byte_units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};

/// In the largest of the units, which are `step` apart, that leaves at least 1.
std::pair<double, std::string_view> scaled(double number, double step, std::span<const std::string_view> units) {
  for (; number >= step && units.size() > 1; units = units.subspan(1)) number /= step;
  return {number, units.front()};
}

std::string three_digits(double number) {
  return fmt::format("{:.{}f}", number, number < 10 ? 2 : number < 100 ? 1 : 0);
}

std::string display_number(double number, Unit unit) {
  constexpr std::array<std::string_view, 4> time_units{"ns", "µs", "ms", "s"};
  if (unit == Unit::share) return fmt::format("{:.1f}%", number * 100);
  if (unit == Unit::ratio) return three_digits(number) + "×";
  if (unit == Unit::count || number == 0) return fmt::format("{:.0f}", number);
  const auto [amount, name] =
      unit == Unit::seconds ? scaled(number * 1e9, 1000, time_units) : scaled(number, 1024, byte_units);
  if (unit == Unit::size_class && number > 1)
    return name == "B" ? fmt::format("{:.0f}–{:.0f} B", amount, 2 * amount - 1)
                       : fmt::format("{:.0f}–{:.0f} {}", amount, 2 * amount, name);
  return fmt::format("{} {}", name == "B" ? fmt::format("{:.0f}", amount) : three_digits(amount), name);
}

/// A name in a report must not steer the terminal.
std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    const bool is_wide_control = code >= 0x80 && code < 0xA0 && shown.ends_with('\xC2');
    if (is_wide_control) shown.pop_back();
    shown += code < ' ' || code == 0x7F || is_wide_control ? '?' : c;
  }
  return shown;
}

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string terminal_table(const Table& table, std::size_t most_rows) {
  std::vector<std::vector<std::string>> lines(1 + std::min(most_rows, table.rows.size()));
  std::vector<std::size_t> widths;
  for (const Column& column : table.columns) {
    std::size_t width = 0;
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line].push_back(
          printable(line == 0 ? column.title : display(table.rows[line - 1][widths.size()], column.unit)));
      width = std::max(width, characters_in(lines[line].back()));
    }
    widths.push_back(width);
  }
  std::string text = fmt::format("\n{}\n", table.title);
  for (const std::vector<std::string>& cells : lines) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string padding(widths[index] - characters_in(cells[index]), ' ');
      text += "  " + (table.columns[index].unit == Unit::text ? cells[index] + padding : padding + cells[index]);
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  if (table.rows.size() > most_rows) text += fmt::format("  and {} more; see --rows\n", table.rows.size() - most_rows);
  return text;
}

nlohmann::ordered_json json_of(const Value& value, Unit unit) {
  if (const auto* const text = std::get_if<std::string>(&value)) return *text;
  const auto* const number = std::get_if<double>(&value);
  if (!number) return nullptr;
  const bool is_whole = unit == Unit::count || unit == Unit::bytes || unit == Unit::size_class;
  if (is_whole && *number < 1e18) return std::llround(*number);
  return *number;
}

}  // namespace

std::string display(const Value& value, Unit unit) {
  if (const auto* const text = std::get_if<std::string>(&value)) return *text;
  if (const auto* const number = std::get_if<double>(&value)) return display_number(*number, unit);
  return unit == Unit::size_class ? "varying" : "–";
}

std::string as_terminal_text(const Document& document, std::size_t most_rows) {
  std::string text = printable(document.title) + "\n";
  for (const std::string& line : document.preamble) text += printable(line) + "\n";
  if (!document.headlines.empty()) text += "\n";
  for (const auto& [column, value] : document.headlines)
    text += fmt::format("  {:<32}{}\n", column.title, display(value, column.unit));
  for (const Table& table : document.tables)
    if (!table.rows.empty()) text += terminal_table(table, most_rows);
  if (!document.advice.empty()) text += "\nWhat would help\n";
  for (const Advice& advice : document.advice) {
    text += fmt::format("  - {}\n", printable(advice.finding));
    for (std::string_view lines : {std::string_view(advice.config), std::string_view(advice.command)})
      while (!lines.empty()) text += fmt::format("        {}\n", take_until(lines, "\n"));
  }
  return text;
}

std::string as_json(const Document& document) {
  using Json = nlohmann::ordered_json;
  Json json;
  json["format"] = document_format;
  for (const auto& [column, value] : document.headlines) json[column.key] = json_of(value, column.unit);
  for (const Table& table : document.tables) {
    Json& rows = json[table.key] = Json::array();
    for (const std::vector<Value>& row : table.rows) {
      Json& object = rows.emplace_back();
      for (std::size_t index = 0; index < row.size(); ++index)
        object[table.columns[index].key] = json_of(row[index], table.columns[index].unit);
    }
  }
  Json& all_advice = json["advice"] = Json::array();
  for (const Advice& advice : document.advice)
    all_advice.push_back({{"finding", advice.finding}, {"config", advice.config}, {"command", advice.command}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace topocoll::cli
