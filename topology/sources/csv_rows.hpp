#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/sources/text.hpp"

namespace topocoll {

/// Steps through the rows of a CSV file, skipping empty rows and lines that begin with '#'.
class CsvRows {
 public:
  CsvRows(Lines lines, char separator) : lines_(lines), separator_(separator) {}

  /// Moves to the next row, if there is one.
  bool next();
  /// Unquoted and trimmed. Empty cells at the end of the row are dropped.
  const std::vector<std::string>& cells() const { return cells_; }
  const Where& where() const { return where_; }

 private:
  std::string take_cell(std::string_view& line);

  Lines lines_;
  char separator_;
  Where where_;
  std::vector<std::string> cells_;
};

/// Quoted if the text needs it.
std::string csv_cell(std::string_view text);

}  // namespace topocoll
