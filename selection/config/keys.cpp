#include "selection/config/keys.hpp"

#include "topology/spelling.hpp"

namespace topocoll {
namespace {

std::optional<bool> parse_switch_or_auto(std::string_view text) {
  return folded(text) == "auto" ? std::nullopt : std::optional(parse_switch(text));
}

}  // namespace

std::span<const SettingName> setting_names() {
  using Text = std::string_view;
  static constexpr auto names = std::to_array<SettingName>({
      {"TOPOCOLL_DISABLE", "", "disable", [](Settings& s, Text text) { s.disable = parse_switch(text); }},
      {"TOPOCOLL_TOPOLOGY", "topology", "file", [](Settings& s, Text text) { s.discovery.file = text; }, true},
      {"TOPOCOLL_TOPOLOGY_SOURCE", "topology", "source", [](Settings& s, Text text) { s.discovery.source = text; }},
      {"TOPOCOLL_TOPOLOGY_GROUP", "topology", "group", [](Settings& s, Text text) { s.discovery.group_level = text; }},
      {"TOPOCOLL_PRETEND_HOSTS", "topology", "pretend_hosts",
       [](Settings& s, Text text) { s.discovery.pretend_hosts = text; }, true},
      {"TOPOCOLL_ALGORITHM", "", "algorithm", [](Settings& s, Text text) { force_algorithms(s.policy, text); }},
      {"TOPOCOLL_REPRODUCIBLE", "", "reproducible",
       [](Settings& s, Text text) { s.policy.reproducible = parse_switch(text); }},
      {"TOPOCOLL_REPORT", "", "report", [](Settings& s, Text text) { s.report = text; }, true},
      {"TOPOCOLL_RECORD", "", "record", [](Settings& s, Text text) { s.record = text; }, true},
      {"TOPOCOLL_GPU_MEMORY", "", "gpu_memory",
       [](Settings& s, Text text) { s.gpu_memory = parse_switch_or_auto(text); }},
      {"TOPOCOLL_GPU_BACKEND", "", "gpu_backend",
       [](Settings& s, Text text) {
         s.policy.backends = folded(text) == "none" ? std::nullopt : std::optional(parse_backends(text));
       }},
      {"TOPOCOLL_GPU_AWARE_MPI", "", "gpu_aware_mpi",
       [](Settings& s, Text text) { s.gpu_aware_mpi = parse_switch_or_auto(text); }},
      {"TOPOCOLL_SHARED_MEMORY", "", "shared_memory",
       [](Settings& s, Text text) { s.shared_memory = parse_switch(text); }},
      {"TOPOCOLL_CHECK", "", "check", [](Settings& s, Text text) { s.check = parse_switch(text); }},
      {"TOPOCOLL_WATCHDOG", "", "watchdog",
       [](Settings& s, Text text) { s.watchdog_seconds = parse_quantity(Quantity::time, text); }},
  });
  return names;
}

}  // namespace topocoll
