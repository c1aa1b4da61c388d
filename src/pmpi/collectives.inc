// Each collective with counts: its MPI names, its parameters, their names, and what they mean.
// clang-format off

TOPOCOLL_COLLECTIVE(Bcast, Ibcast,
    (void* buffer, Count count, MPI_Datatype type, int root, MPI_Comm comm),
    (buffer, count, type, root, comm),
    Collective::bcast, {}, {buffer, count, type}, {}, root)

TOPOCOLL_COLLECTIVE(Reduce, Ireduce,
    (const void* in, void* out, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
    (in, out, count, type, op, root, comm),
    Collective::reduce, {in, count, type}, {out, count, type}, op, root)

#define TOPOCOLL_UNROOTED_REDUCTION(blocking, non_blocking, collective)                           \
  TOPOCOLL_COLLECTIVE(blocking, non_blocking,                                                     \
      (const void* in, void* out, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),      \
      (in, out, count, type, op, comm),                                                           \
      Collective::collective, {in, count, type}, {out, count, type}, op)
TOPOCOLL_UNROOTED_REDUCTION(Allreduce, Iallreduce, allreduce)
TOPOCOLL_UNROOTED_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block, reduce_scatter_block)
TOPOCOLL_UNROOTED_REDUCTION(Scan, Iscan, scan)
TOPOCOLL_UNROOTED_REDUCTION(Exscan, Iexscan, exscan)
#undef TOPOCOLL_UNROOTED_REDUCTION

TOPOCOLL_COLLECTIVE(Reduce_scatter, Ireduce_scatter,
    (const void* in, void* out, const Count* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
    (in, out, counts, type, op, comm),
    Collective::reduce_scatter, {in, 0, type}, {out, 0, type, arrays({counts})}, op)

TOPOCOLL_COLLECTIVE(Gather, Igather,
    (const void* in, Count in_count, MPI_Datatype in_type, void* out, Count out_count, MPI_Datatype out_type,
     int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, root, comm),
    Collective::gather, {in, in_count, in_type}, {out, out_count, out_type}, {}, root)

TOPOCOLL_COLLECTIVE(Scatter, Iscatter,
    (const void* in, Count in_count, MPI_Datatype in_type, void* out, Count out_count, MPI_Datatype out_type,
     int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, root, comm),
    Collective::scatter, {in, in_count, in_type}, {out, out_count, out_type}, {}, root)

TOPOCOLL_COLLECTIVE(Allgather, Iallgather,
    (const void* in, Count in_count, MPI_Datatype in_type, void* out, Count out_count, MPI_Datatype out_type,
     MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, comm),
    Collective::allgather, {in, in_count, in_type}, {out, out_count, out_type})

TOPOCOLL_COLLECTIVE(Alltoall, Ialltoall,
    (const void* in, Count in_count, MPI_Datatype in_type, void* out, Count out_count, MPI_Datatype out_type,
     MPI_Comm comm),
    (in, in_count, in_type, out, out_count, out_type, comm),
    Collective::alltoall, {in, in_count, in_type}, {out, out_count, out_type})

TOPOCOLL_COLLECTIVE(Gatherv, Igatherv,
    (const void* in, Count in_count, MPI_Datatype in_type,
     void* out, const Count* out_counts, const Displacement* out_places, MPI_Datatype out_type,
     int root, MPI_Comm comm),
    (in, in_count, in_type, out, out_counts, out_places, out_type, root, comm),
    Collective::gatherv, {in, in_count, in_type}, {out, 0, out_type, arrays({out_counts, out_places})}, {}, root)

TOPOCOLL_COLLECTIVE(Scatterv, Iscatterv,
    (const void* in, const Count* in_counts, const Displacement* in_places, MPI_Datatype in_type,
     void* out, Count out_count, MPI_Datatype out_type, int root, MPI_Comm comm),
    (in, in_counts, in_places, in_type, out, out_count, out_type, root, comm),
    Collective::scatterv, {in, 0, in_type, arrays({in_counts, in_places})}, {out, out_count, out_type}, {}, root)

TOPOCOLL_COLLECTIVE(Allgatherv, Iallgatherv,
    (const void* in, Count in_count, MPI_Datatype in_type,
     void* out, const Count* out_counts, const Displacement* out_places, MPI_Datatype out_type, MPI_Comm comm),
    (in, in_count, in_type, out, out_counts, out_places, out_type, comm),
    Collective::allgatherv, {in, in_count, in_type}, {out, 0, out_type, arrays({out_counts, out_places})})

TOPOCOLL_COLLECTIVE(Alltoallv, Ialltoallv,
    (const void* in, const Count* in_counts, const Displacement* in_places, MPI_Datatype in_type,
     void* out, const Count* out_counts, const Displacement* out_places, MPI_Datatype out_type, MPI_Comm comm),
    (in, in_counts, in_places, in_type, out, out_counts, out_places, out_type, comm),
    Collective::alltoallv,
    {in, 0, in_type, arrays({in_counts, in_places})}, {out, 0, out_type, arrays({out_counts, out_places})})

TOPOCOLL_COLLECTIVE(Alltoallw, Ialltoallw,
    (const void* in, const Count* in_counts, const Displacement* in_places, const MPI_Datatype* in_types,
     void* out, const Count* out_counts, const Displacement* out_places, const MPI_Datatype* out_types,
     MPI_Comm comm),
    (in, in_counts, in_places, in_types, out, out_counts, out_places, out_types, comm),
    Collective::alltoallw,
    {in, 0, {}, arrays({in_counts, in_places, in_types})}, {out, 0, {}, arrays({out_counts, out_places, out_types})})
