#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topology/sources/text.hpp"

namespace topocoll {

/// Expands Slurm's hostlists, such as "n[08-11],r[0-1]b[1-2]-ib". One expander serves a whole file, and refuses
/// a list that would take the file past its limit before it makes a single name.
class HostlistExpander {
 public:
  std::vector<std::string> expand(std::string_view list, const Where& where);

 private:
  std::size_t names_left_ = max_names_in_file;
};

/// The shortest hostlist that one pair of brackets per name allows. The names come out sorted.
std::string compress_hostlist(std::span<const std::string> names);
/// Such as "0-3,8", from rising numbers, each padded with zeros to `width`.
std::string compress_numbers(std::span<const int> numbers, std::size_t width = 0);

}  // namespace topocoll
