#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace topocoll {

/// The levels of the hierarchy that an algorithm follows.
enum class Levels : std::uint8_t {
  unset,
  blind,  ///< none, and ranks stay in rank order
  flat,   ///< none, but ranks that share a level stand together
  node,
  group,  ///< nodes and groups
  all,
};

/// The tree that spans one level.
enum class Shape : std::uint8_t { unset, knomial, skewed, chain, two_tree };

enum class Parameter : std::uint8_t { levels, radix, node_radix, segments, window, global, local };
constexpr auto parameter_names =
    std::to_array<std::string_view>({"levels", "radix", "node_radix", "segments", "window", "global", "local"});

constexpr std::string_view name_of(Parameter parameter) { return parameter_names[static_cast<std::size_t>(parameter)]; }

/// What tunes an algorithm. Zero is unset: left to the selector, or not used by this algorithm.
struct Parameters {
  Levels levels = Levels::unset;
  int radix = 0;                ///< the most parts that meet in one round
  int node_radix = 0;           ///< the same inside a node, where it differs
  int segments = 0;             ///< pieces that follow one another through a pipeline
  int window = 0;               ///< rounds of a pipeline that may be in flight
  Shape global = Shape::unset;  ///< between groups
  Shape local = Shape::unset;   ///< between the nodes of a group

  int get(Parameter parameter) const;
  void set(Parameter parameter, int value);
  /// These parameters, but with all that `fixed` sets.
  Parameters with(const Parameters& fixed) const;

  bool operator==(const Parameters&) const = default;
};

/// The text form, as in "levels=node:radix=4". It is empty if nothing is set.
std::string to_string(const Parameters& parameters);
/// Sets one of the accepted parameters from a user's text, or throws InputError.
void set_parameter(Parameters& parameters, std::string_view name, std::string_view value,
                   std::span<const Parameter> accepted);

}  // namespace topocoll
