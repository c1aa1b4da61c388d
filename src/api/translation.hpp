#pragma once

#include <array>
#include <vector>

#include "api/operator_table.hpp"
#include "runtime/calls/host_form.hpp"
#include "topocoll/description.hpp"

namespace topocoll::detail {

class Core;

std::string_view name_of(Kind kind);
inline bool is_transfer(Kind kind) { return kind == Kind::send || kind == Kind::receive; }

/// Throws std::invalid_argument unless the communicator has the rank.
void require_rank(Kind kind, int rank, const Core& core);
/// Throws std::runtime_error unless an MPI error code says success.
void require_success(std::string_view call, int code);
inline void require_success(Collective collective, int code) {
  if (code != MPI_SUCCESS) [[unlikely]]
    require_success(topocoll::name_of(collective), code);
}

/// A collective's description, checked and in the runtime's terms.
class Translation {
 public:
  /// Throws std::invalid_argument.
  Translation(const Description& call, const Core& core, bool outlives_description);

  const Arguments& arguments() const { return arguments_; }

 private:
  friend class Translator;
  friend class HostFallback;

  Arguments arguments_;
  Side in_;  ///< also for a call in place
  std::array<Varying, 2> varying_;
  std::vector<MPI_Count> numbers_;  ///< what those point to
  ReductionHandles handles_;
};

/// A collective as the host MPI serves it. It must outlive a non-blocking call.
class HostFallback {
 public:
  int call(const Translation& translation, MPI_Comm comm, MPI_Request* request = nullptr);

 private:
  HostForm form_;
  std::vector<std::byte> input_;
};

}  // namespace topocoll::detail
