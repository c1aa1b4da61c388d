#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/calls/binding.hpp"
#include "selection/backend_selector.hpp"
#include "transport/device/driver.hpp"

namespace topocoll {

/// Thrown for a call that has not begun, and will not.
struct Refusal {
  int code;
  std::string message;
};

/// The GPU's kernel for a call's operator and element, if there is one.
std::optional<gpu::Reduction> device_reduction(const Reducer& reducer);

/// As far as this rank's datatypes and operator tell.
Fitness fitness_of(const Binding& binding);

/// A bound call that is fit for a device, and whose buffers are on it.
struct DeviceCall {
  const Arguments& arguments;
  const Binding& binding;
  int rank;
  int ranks;
  gpu::StreamHandle stream;

  /// The default one if the call reduces nothing.
  gpu::Reduction reduction() const { return device_reduction(binding.reducer).value_or(gpu::Reduction{}); }
};

/// Bytes on their way to or from a rank.
struct DeviceMove {
  int peer;
  std::byte* data;
  std::size_t bytes;
};

/// A collective as the MPI standard defines it: every rank sends straight to all that need its data, itself too. Both
/// lists are in rank order. In a reduction all receives have the same target, and are to be folded into it.
struct DirectMoves {
  explicit DirectMoves(const DeviceCall& call);

  std::vector<DeviceMove> sends;
  std::vector<DeviceMove> receives;
};

}  // namespace topocoll
