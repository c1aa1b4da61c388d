#include <array>
#include <cstdio>

#include "trial.hpp"

#if MPI_VERSION >= 4
#define FORMS(name, nonblocking_name) MPI_##name, MPI_##nonblocking_name, MPI_##name##_c
#else
#define FORMS(name, nonblocking_name) MPI_##name, MPI_##nonblocking_name, MPI_##name
#endif

namespace cases {

int Attempt::call() {
  const auto invoke = [&](auto blocking, auto nonblocking, auto large_count, const auto&... arguments) {
    if (trial_.form == Form::nonblocking) return nonblocking(arguments..., trial_.comm, &request_);
    return trial_.form == Form::blocking ? blocking(arguments..., trial_.comm) : large_count(arguments..., trial_.comm);
  };
  Buffer& s = send_;
  Buffer& r = receive_;
  void* const in = in_place_ ? MPI_IN_PLACE : s.address();
  void* const out = r.address();
  void* const scattered = in_place_ ? MPI_IN_PLACE : out;
  const int root = trial_.root;
  const int share = reduces(trial_.collective) ? *static_cast<const int*>(shares_) : 0;
  MPI_Datatype type = layouts()[trial_.receive_layout].type;
  MPI_Op op = handle_of(trial_.op);

  switch (trial_.collective) {
    case Collective::barrier: return invoke(MPI_Barrier, MPI_Ibarrier, MPI_Barrier);
    case Collective::bcast: return invoke(FORMS(Bcast, Ibcast), out, r.count(), r.type(), root);
    case Collective::gather:
      return invoke(FORMS(Gather, Igather), in, s.count(), s.type(), out, r.count(), r.type(), root);
    case Collective::gatherv:
      return invoke(FORMS(Gatherv, Igatherv), in, s.count(), s.type(), out, r.counts(), r.displacements(), r.type(),
                    root);
    case Collective::scatter:
      return invoke(FORMS(Scatter, Iscatter), s.address(), s.count(), s.type(), scattered, r.count(), r.type(), root);
    case Collective::scatterv:
      return invoke(FORMS(Scatterv, Iscatterv), s.address(), s.counts(), s.displacements(), s.type(), scattered,
                    r.count(), r.type(), root);
    case Collective::allgather:
      return invoke(FORMS(Allgather, Iallgather), in, s.count(), s.type(), out, r.count(), r.type());
    case Collective::allgatherv:
      return invoke(FORMS(Allgatherv, Iallgatherv), in, s.count(), s.type(), out, r.counts(), r.displacements(),
                    r.type());
    case Collective::alltoall:
      return invoke(FORMS(Alltoall, Ialltoall), in, s.count(), s.type(), out, r.count(), r.type());
    case Collective::alltoallv:
      return invoke(FORMS(Alltoallv, Ialltoallv), in, s.counts(), s.displacements(), s.type(), out, r.counts(),
                    r.displacements(), r.type());
    case Collective::alltoallw:
      return invoke(FORMS(Alltoallw, Ialltoallw), in, s.counts(), s.displacements(), s.types(), out, r.counts(),
                    r.displacements(), r.types());
    case Collective::reduce: return invoke(FORMS(Reduce, Ireduce), in, out, share, type, op, root);
    case Collective::allreduce: return invoke(FORMS(Allreduce, Iallreduce), in, out, share, type, op);
    case Collective::reduce_scatter_block:
      return invoke(FORMS(Reduce_scatter_block, Ireduce_scatter_block), in, out, share, type, op);
    case Collective::reduce_scatter: return invoke(FORMS(Reduce_scatter, Ireduce_scatter), in, out, shares_, type, op);
    case Collective::scan: return invoke(FORMS(Scan, Iscan), in, out, share, type, op);
    case Collective::exscan: return invoke(FORMS(Exscan, Iexscan), in, out, share, type, op);
  }
  return MPI_ERR_OTHER;
}

std::string Attempt::describe() const {
  constexpr std::array names{
      "barrier",        "bcast",    "gather",    "gatherv",   "scatter", "scatterv",  "allgather",
      "allgatherv",     "alltoall", "alltoallv", "alltoallw", "reduce",  "allreduce", "reduce_scatter_block",
      "reduce_scatter", "scan",     "exscan"};
  constexpr std::array forms{"blocking", "non-blocking", "large-count"};
  constexpr std::array operators{"MPI_SUM", "a commutative user operator", "a non-commutative operator"};
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(),
                "%s %s%s on rank %d of %d: root %d, %ld units, %s, '%s' sent, '%s' received, seed %u",
                forms[static_cast<int>(trial_.form)], names[static_cast<int>(trial_.collective)],
                trial_.in_place ? " in place" : "", rank_, size_, trial_.root, trial_.units,
                operators[static_cast<int>(trial_.op)], layouts()[trial_.send_layout].name,
                layouts()[trial_.receive_layout].name, trial_.seed);
  return text.data();
}

}  // namespace cases
