#include "topology/sources/csv_rows.hpp"

#include <fmt/core.h>

namespace topocoll {

bool CsvRows::next() {
  constexpr std::size_t max_columns = 16'384;  // the width of a spreadsheet
  cells_.clear();
  while (cells_.empty()) {
    auto line = lines_.next();
    if (!line) return false;
    where_ = lines_.where();
    if (is_comment(*line)) continue;
    while (!line->empty()) {
      if (cells_.size() == max_columns) where_.fail(fmt::format("has more than {} columns", max_columns));
      cells_.push_back(take_cell(*line));
    }
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  }
  return true;
}

std::string CsvRows::take_cell(std::string_view& line) {
  std::string cell;
  while (line.starts_with(' ')) line.remove_prefix(1);
  // A doubled quote closes the quoted text and opens it again at once.
  for (bool reopened = false; line.starts_with('"'); reopened = true) {
    line.remove_prefix(1);
    if (reopened) cell += '"';
    while (line.find('"') == std::string_view::npos) {
      cell.append(line) += ' ';
      const auto continued = lines_.next();
      if (!continued) where_.fail("has a quote that is never closed");
      line = *continued;
    }
    cell += take_until(line, "\"");
  }
  cell += take_until(line, {&separator_, 1});
  return std::string(trim(cell));
}

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;|\t\"#") == std::string_view::npos) return std::string(text);
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace topocoll
