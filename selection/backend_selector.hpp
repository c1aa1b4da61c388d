#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "selection/device_pricing.hpp"

namespace topocoll {

/// What a call's data allow. It is the same on all ranks.
enum class Fitness : std::uint8_t {
  partly_on_hosts,  ///< or on another GPU than the communicator's
  irregular,        ///< a datatype has gaps, or the ranks' sizes differ
  no_kernel,        ///< for its operator and element
  not_for_nccl,     ///< likewise
  fit,
};

struct BackendChoice {
  Backend backend = Backend::staged;
  std::string note{};          ///< why what was asked for was passed over
  const Rule* rule = nullptr;  ///< that the call matched
};

/// Chooses the back ends for one communicator's calls on device memory, alike on all its ranks.
class BackendSelector {
 public:
  /// The policy must outlive it.
  BackendSelector(const Policy& policy, const DeviceSite& site);

  const DevicePricing& pricing() const { return pricing_; }

  /// `reason` follows "it", as in "cannot be loaded".
  void rule_out(Backend backend, std::string reason);
  bool is_ruled_out(Backend backend) const { return !ruled_out_[static_cast<std::size_t>(backend)].empty(); }
  /// Why the back end cannot serve the call; empty if it can.
  std::string_view objection(Backend backend, const Call& call, Fitness fitness) const;
  /// The cheapest of those that are asked for and can serve it, or else of the usual ones. It holds until the next
  /// call.
  const BackendChoice& choose(const Call& call, Fitness fitness);

 private:
  Backends asked_for(Collective collective, const Rule* rule) const;
  std::optional<Backend> cheapest(Backends among, const Call& call, Fitness fitness) const;
  BackendChoice decide(const Call& call, Fitness fitness, const Rule* rule) const;

  const Policy& policy_;
  DevicePricing pricing_;
  std::array<std::string, backend_names.size()> ruled_out_;
  std::map<std::tuple<Collective, std::size_t, std::size_t, bool, Fitness, const Rule*>, BackendChoice> choices_;
};

}  // namespace topocoll
