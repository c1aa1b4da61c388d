#pragma once

#include <array>

#include "algorithms/pricing.hpp"
#include "topology/place.hpp"

namespace topocoll {

/// Messages between two ranks whose nearest shared level is one level. Seconds, bytes and bytes per second.
struct LevelModel {
  double latency;           ///< from the end of the sender's overhead to the start of the receiver's
  double overhead;          ///< of a rank's own time, for each message that it sends or receives
  double eager_limit;       ///< longer messages wait for their receiver
  double rendezvous;        ///< what those cost more
  double flow_bandwidth;    ///< of one message
  double rank_bandwidth;    ///< of all messages of one rank; in a node, both directions together
  double shared_bandwidth;  ///< in a node, of the level's memory; then of a NIC, a switch's and a group's uplinks

  bool operator==(const LevelModel&) const = default;
};

/// A machine in the manner of LogGP. The built-in figures describe a cluster with 200 Gb/s links.
struct Model {
  std::array<LevelModel, level_count> levels{{
      {40e-9, 45e-9, 1e18, 0, 15e9, 15e9, 100e9},        // cache
      {60e-9, 45e-9, 1e18, 0, 13e9, 13e9, 100e9},        // NUMA node
      {90e-9, 45e-9, 1e18, 0, 12e9, 12e9, 160e9},        // package
      {140e-9, 45e-9, 1e18, 0, 10e9, 10e9, 200e9},       // node
      {1.0e-6, 0.2e-6, 16384, 1e-6, 25e9, 25e9, 25e9},   // switch
      {1.2e-6, 0.2e-6, 16384, 1e-6, 25e9, 25e9, 200e9},  // group
      {1.6e-6, 0.2e-6, 16384, 1e-6, 25e9, 25e9, 800e9},  // machine
  }};
  double switch_pair_bandwidth = 200e9;  ///< from one switch to one other of its group
  double group_pair_bandwidth = 50e9;    ///< from one group to one other
  double copy_rate = 15e9;
  double reduction_rate = 12e9;  ///< in bytes of the result
  double step_overhead = 5e-9;   ///< of a local copy or reduction

  LevelModel& operator[](Level level) { return levels[static_cast<std::size_t>(level)]; }
  const LevelModel& operator[](Level level) const { return levels[static_cast<std::size_t>(level)]; }
  /// Of one of a Volley's shared resources.
  double& bandwidth_of(std::size_t resource) {
    if (resource < level_count) return levels[resource].shared_bandwidth;
    return resource == switch_pair ? switch_pair_bandwidth : group_pair_bandwidth;
  }
  double bandwidth_of(std::size_t resource) const { return const_cast<Model&>(*this).bandwidth_of(resource); }
  bool operator==(const Model&) const = default;
};

/// Prices rounds on a model. A point-to-point message is a round with one send.
class ModelPricing final : public Pricing {
 public:
  explicit ModelPricing(const Model& model);

  Cost round(const Volley& volley) const override {
    return price(volley, {volley.sends, volley.arrivals, volley.published, volley.reduced});
  }
  Cost round_back(const Volley& volley, bool reduced) const override {
    return price(volley, {volley.arrivals, volley.sends, false, reduced});
  }
  double eager_limit(Level level) const override { return model_[level].eager_limit; }
  Cost copy(double bytes) const override;
  Cost reduction(double bytes) const override;

 private:
  /// Seconds for a byte, since a selector prices thousands of rounds and division is slow.
  struct Slowness {
    double flow;
    double rank;
    double reducing;  ///< on top of receiving
  };

  /// What a round's direction decides; see Volley.
  struct Direction {
    double sends;
    double arrivals;
    bool published;
    bool reduced;
  };

  Cost price(const Volley& volley, const Direction& way) const;

  const Model& model_;
  std::array<Slowness, level_count> levels_{};
  std::array<double, shared_count> shared_{};
};

}  // namespace topocoll
