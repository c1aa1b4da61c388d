#include "selection/backends.hpp"

#include <algorithm>
#include <vector>

#include "topology/input_error.hpp"
#include "topology/sources/text.hpp"
#include "topology/spelling.hpp"

namespace topocoll {

Backend parse_backend(std::string_view text) {
  const std::string name = folded(text);
  const auto found = std::ranges::find(backend_names, name);
  if (found != backend_names.end()) return static_cast<Backend>(found - backend_names.begin());
  std::vector<std::string_view> valid{"auto"};
  valid.insert(valid.end(), backend_names.begin(), backend_names.end());
  throw InputError(unknown_name("back end", name, valid));
}

Backends parse_backends(std::string_view text) {
  Backends backends;
  while (!text.empty()) {
    const std::string name = folded(take_until(text, ","));
    if (!name.empty()) backends.add(name == "auto" ? Backends::automatic() : Backends{parse_backend(name)});
  }
  if (backends == Backends{}) throw InputError("it names no back end");
  return backends;
}

std::optional<Memory> parse_memory(std::string_view text) {
  static constexpr auto kinds = std::to_array<std::string_view>({"host", "device", "any"});
  const std::string kind = folded(text);
  if (std::ranges::count(kinds, kind) == 0) throw InputError(unknown_name("memory", kind, kinds));
  if (kind == "any") return std::nullopt;
  return kind == "host" ? Memory::host : Memory::device;
}

}  // namespace topocoll
