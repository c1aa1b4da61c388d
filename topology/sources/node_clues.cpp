#include "topology/sources/node_clues.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

#include "topology/sources/text.hpp"

namespace topocoll {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t slingshot_address_mask = (1U << 20) - 1;

std::string first_line_of(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return std::string(trim(line));
}

std::optional<std::uint64_t> address_from_driver(const fs::path& device) {
  const std::string nid = first_line_of(device / "device/properties/nid");
  return nid.starts_with("0x") ? parse_number(nid.substr(2), 16) : std::nullopt;
}

/// The fabric manager sets the MAC to 02:00:00 and the address. Container bridges set locally administered MACs too,
/// but fill the upper bytes.
std::optional<std::uint64_t> address_from_mac(const fs::path& interface) {
  constexpr std::string_view set_by_software = "3";
  if (first_line_of(interface / "addr_assign_type") != set_by_software) return std::nullopt;
  std::string mac = first_line_of(interface / "address");
  std::erase(mac, ':');
  return mac.size() == 12 && mac.starts_with("020000") ? parse_number(mac, 16) : std::nullopt;
}

std::vector<std::uint32_t> addresses_in(const fs::path& folder,
                                        std::optional<std::uint64_t> (*address_of)(const fs::path&)) {
  std::vector<std::uint32_t> addresses;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    if (const auto address = address_of(entry->path())) addresses.push_back(*address & slingshot_address_mask);
  std::ranges::sort(addresses);
  return addresses;
}

}  // namespace

std::string Surroundings::variable(const char* name) const {
  const char* const value = lookup(name);
  return value ? value : "";
}

NodeClues collect_clues(std::string host, const Surroundings& surroundings) {
  const std::string& root = surroundings.root;
  std::vector<std::uint32_t> addresses = addresses_in(root + "/sys/class/cxi_user", address_from_driver);
  if (addresses.empty()) addresses = addresses_in(root + "/sys/class/net", address_from_mac);
  return {std::move(host), std::move(addresses), surroundings.variable("SLURM_TOPOLOGY_ADDR"),
          surroundings.variable("SLURM_TOPOLOGY_ADDR_PATTERN"), first_line_of(root + "/etc/cray/xname")};
}

}  // namespace topocoll
