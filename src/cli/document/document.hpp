#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Results as plain data, so that the terminal, JSON and the page all show the same.
namespace topocoll::cli {

/// Nothing stands for a value that is not known. A `size_class` is the least size of a power of two.
using Value = std::variant<std::monostate, std::string, double>;
enum class Unit : std::uint8_t { text, count, seconds, bytes, size_class, share, ratio };

struct Column {
  std::string key;
  std::string title;
  Unit unit = Unit::text;
};

struct Table {
  /// The page draws a column's values, with those of `part` in another colour.
  struct Bar {
    std::string whole;
    std::string part{};
  };

  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<Bar> bars{};
  std::string remark{};
  std::vector<std::vector<Value>> rows{};
};

struct Headline {
  Column column;
  Value value;
};

struct Advice {
  std::string finding;
  std::string config{};  ///< lines for a config file
  std::string command{};
};

/// A host, a switch or a group.
struct Site {
  std::string name;
  std::size_t parent;  ///< its index in the level above
  double ranks;
  double seconds;  ///< that a rank spent in collectives
};

struct PlacementPicture {
  std::string title;
  std::vector<std::vector<Site>> levels;  ///< groups, switches and hosts, or the first of them
};

struct Document {
  std::string title;
  std::vector<std::string> preamble{};
  std::vector<Headline> headlines{};
  std::vector<Advice> advice{};
  std::vector<Table> tables{};
  std::vector<PlacementPicture> pictures{};
};

inline Value known(std::optional<double> number) { return number ? Value(*number) : Value(); }
inline Value quotient(double above, double below) { return below > 0 ? Value(above / below) : Value(); }

/// With a unit, and about three digits.
std::string display(const Value& value, Unit unit);

std::string as_terminal_text(const Document& document, std::size_t most_rows);
std::string as_json(const Document& document);
/// One file with no script, which fetches nothing.
std::string as_page(const Document& document);

}  // namespace topocoll::cli
