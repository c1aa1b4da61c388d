#include <optional>
#include <unordered_map>

#include <fmt/core.h>

#include "topology/input_error.hpp"
#include "topology/sources/node_clues.hpp"
#include "topology/sources/text.hpp"

namespace topocoll {
namespace {

struct CrayLocation {
  std::uint64_t cabinet;
  std::uint64_t chassis;
};

/// Reads x<cabinet>c<chassis>s<slot>b<board>n<node>, which a domain may follow.
std::optional<CrayLocation> parse_xname(std::string_view name) {
  name = name.substr(0, name.find('.'));
  std::vector<std::uint64_t> numbers;
  for (const char letter : std::string_view("xcsbn")) {
    if (!name.starts_with(letter)) return std::nullopt;
    name.remove_prefix(1);
    const std::string_view digits = name.substr(0, name.find_first_not_of("0123456789"));
    const auto number = parse_number(digits);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
    name.remove_prefix(digits.size());
  }
  return name.empty() ? std::optional(CrayLocation{numbers[0], numbers[1]}) : std::nullopt;
}

}  // namespace

Network network_from_slingshot(std::span<const NodeClues> nodes, GroupLevel level) {
  constexpr int port_bits = 6;
  constexpr int switch_bits = 5;
  Network network;
  std::unordered_map<std::uint32_t, std::string_view> owner_of;
  for (const NodeClues& node : nodes) {
    if (node.slingshot_addresses.empty()) throw InputError(fmt::format("{} has no Slingshot address", node.host));
    // A node hangs on several switches. Going by the lowest keeps the nodes that share them together.
    const std::uint32_t address = node.slingshot_addresses.front();
    if (const auto [owner, is_new] = owner_of.try_emplace(address, node.host); !is_new)
      throw InputError(fmt::format("{} and {} both have the address {:#x}", owner->second, node.host, address));
    const std::string group = std::to_string(address >> (port_bits + switch_bits));
    const std::string leaf = std::to_string((address >> port_bits) % (1U << switch_bits));
    network.add_host(node.host, network.add_switch(level, group, leaf));
  }
  return network;
}

Network network_from_xnames(std::span<const NodeClues> nodes, GroupLevel level) {
  Network network;
  for (const NodeClues& node : nodes) {
    std::optional<CrayLocation> location = parse_xname(node.xname);
    if (!location) location = parse_xname(node.host);
    if (!location) throw InputError(fmt::format("{} has no xname, in /etc/cray/xname or as its name", node.host));
    const std::string cabinet = fmt::format("x{}", location->cabinet);
    network.add_host(node.host, network.add_switch(level, cabinet, fmt::format("c{}", location->chassis)));
  }
  return network;
}

}  // namespace topocoll
