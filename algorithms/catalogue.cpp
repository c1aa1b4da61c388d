#include "algorithms/catalogue.hpp"

#include <algorithm>
#include <utility>

namespace topocoll {

#define TOPOCOLL_FILE(name) Entries name##_entries();
#include "algorithms/catalogue/files.inc"
#undef TOPOCOLL_FILE

std::span<const Algorithm> catalogue() {
  // Never destroyed: a program may call a collective from the destructor of one of its own statics.
  static const Entries* const entries = [] {
    Entries all;
#define TOPOCOLL_FILE(name) all = std::move(all) + name##_entries();
#include "algorithms/catalogue/files.inc"
#undef TOPOCOLL_FILE
    std::ranges::stable_sort(all, {}, &Algorithm::collective);
    return new Entries(std::move(all));
  }();
  return *entries;
}

std::span<const Algorithm> algorithms_for(Collective collective) {
  const auto all = catalogue();
  return {std::ranges::lower_bound(all, collective, {}, &Algorithm::collective),
          std::ranges::upper_bound(all, collective, {}, &Algorithm::collective)};
}

const Algorithm* find_algorithm(Collective collective, std::string_view name) {
  const auto entries = algorithms_for(collective);
  const auto found = std::ranges::find(entries, name, &Algorithm::name);
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace topocoll
