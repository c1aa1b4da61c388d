#pragma once

#include <array>
#include <span>
#include <string_view>

#include "selection/config/values.hpp"
#include "selection/settings.hpp"

// The vocabulary of variables and config files.
namespace topocoll {

constexpr int config_format = 1;

/// A setting that is both a variable and a key.
struct SettingName {
  std::string_view variable;
  std::string_view table;  ///< empty for the top of the file
  std::string_view key;
  void (*apply)(Settings&, std::string_view);
  bool is_path = false;
};

std::span<const SettingName> setting_names();

/// The tables within [model], by Level.
constexpr std::array<std::string_view, level_count> level_tables{"cache",  "numa",  "package", "node",
                                                                 "switch", "group", "machine"};

template <class Owner>
struct Figure {
  std::string_view key;
  double Owner::*member;
  Quantity quantity;
};

constexpr auto level_figures = std::to_array<Figure<LevelModel>>({
    {"latency", &LevelModel::latency, Quantity::time},
    {"overhead", &LevelModel::overhead, Quantity::time},
    {"eager_limit", &LevelModel::eager_limit, Quantity::size},
    {"rendezvous", &LevelModel::rendezvous, Quantity::time},
    {"flow_bandwidth", &LevelModel::flow_bandwidth, Quantity::rate},
    {"rank_bandwidth", &LevelModel::rank_bandwidth, Quantity::rate},
    {"shared_bandwidth", &LevelModel::shared_bandwidth, Quantity::rate},
});

constexpr auto pair_figures = std::to_array<Figure<Model>>({
    {"switch_pair_bandwidth", &Model::switch_pair_bandwidth, Quantity::rate},
    {"group_pair_bandwidth", &Model::group_pair_bandwidth, Quantity::rate},
});

/// [model.group] and [model.machine] have one each.
inline std::span<const Figure<Model>> pair_figures_of(Level level) {
  if (level < Level::group) return {};
  return {&pair_figures[pair_at(level) - switch_pair], 1};
}

/// Those of [model.core].
constexpr auto core_figures = std::to_array<Figure<Model>>({
    {"copy_rate", &Model::copy_rate, Quantity::rate},
    {"reduction_rate", &Model::reduction_rate, Quantity::rate},
    {"step_overhead", &Model::step_overhead, Quantity::time},
});

/// Those of [model.gpu].
constexpr auto gpu_figures = std::to_array<Figure<DeviceModel>>({
    {"launch", &DeviceModel::launch, Quantity::time},
    {"completion", &DeviceModel::completion, Quantity::time},
    {"turn", &DeviceModel::turn, Quantity::time},
    {"memory_bandwidth", &DeviceModel::memory_bandwidth, Quantity::rate},
    {"peer_bandwidth", &DeviceModel::peer_bandwidth, Quantity::rate},
    {"host_bandwidth", &DeviceModel::host_bandwidth, Quantity::rate},
    {"nccl_launch", &DeviceModel::nccl_launch, Quantity::time},
    {"nccl_step", &DeviceModel::nccl_step, Quantity::time},
    {"nccl_network_bandwidth", &DeviceModel::nccl_network_bandwidth, Quantity::rate},
});

}  // namespace topocoll
