#include "pmpi/export.hpp"
#include "runtime/process.hpp"
#include "transport/host_mpi.hpp"

namespace {

using topocoll::Collective;
using topocoll::intercept;
using topocoll::Varying;

/// The temporary lives until the call that it is part of returns.
const Varying* arrays(const Varying& varying) { return &varying; }

}  // namespace

#define TOPOCOLL_UNWRAP(...) __VA_ARGS__

/// Defines a collective's blocking and non-blocking functions. The last arguments initialize its Arguments.
#define TOPOCOLL_DEFINE_PAIR(blocking, non_blocking, parameters, names, ...)                                          \
  TOPOCOLL_EXPORT(blocking, (TOPOCOLL_UNWRAP parameters)) {                                                           \
    return intercept({__VA_ARGS__}, comm, [&] { return topocoll::host().blocking(TOPOCOLL_UNWRAP names); });          \
  }                                                                                                                   \
  TOPOCOLL_EXPORT(non_blocking, (TOPOCOLL_UNWRAP parameters, MPI_Request * request)) {                                \
    return intercept(                                                                                                 \
        {__VA_ARGS__}, comm, [&] { return topocoll::host().non_blocking(TOPOCOLL_UNWRAP names, request); }, request); \
  }

// The MPIs name their parameters differently.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TOPOCOLL_DEFINE_PAIR(Barrier, Ibarrier, (MPI_Comm comm), (comm), Collective::barrier)

namespace int_counts {
using Count = int;
using Displacement = int;
#define TOPOCOLL_COLLECTIVE TOPOCOLL_DEFINE_PAIR
#include "pmpi/collectives.inc"
#undef TOPOCOLL_COLLECTIVE
}  // namespace int_counts

#if MPI_VERSION >= 4
namespace large_counts {
using Count = MPI_Count;
using Displacement = MPI_Aint;
#define TOPOCOLL_COLLECTIVE(blocking, non_blocking, ...) \
  TOPOCOLL_DEFINE_PAIR(blocking##_c, non_blocking##_c, __VA_ARGS__)
#include "pmpi/collectives.inc"  // NOLINT(readability-duplicate-include)
#undef TOPOCOLL_COLLECTIVE
}  // namespace large_counts
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
