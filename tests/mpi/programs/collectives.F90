! Built three times, once for each of MPI's Fortran interfaces.
program collectives
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: reversed
#elif defined(USE_MPI)
  use mpi
  implicit none
  integer :: reversed
#else
  implicit none
  include 'mpif.h'
  integer :: reversed
#endif
  integer :: rank, ranks, i, error, mine(1), prefix(1)
  integer, allocatable :: everyone(:), exchanged(:)
  double precision :: field(1000), best(2), candidate(2)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)

  field = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, field, size(field), MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  if (any(nint(field) /= ranks * (ranks + 1) / 2)) error stop 'allreduce in place'

  mine = rank
  call MPI_Bcast(mine, 1, MPI_INTEGER, ranks - 1, MPI_COMM_WORLD, error)
  if (mine(1) /= ranks - 1) error stop 'bcast'

  candidate = [dble(min(rank, 1)), dble(rank)]
  call MPI_Reduce(candidate, best, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, 0, MPI_COMM_WORLD, error)
  if (rank == 0 .and. any(nint(best) /= 1)) error stop 'reduce with MAXLOC'

  allocate (everyone(ranks), exchanged(ranks))
  mine = rank
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  call MPI_Allgather(mine, 1, MPI_INTEGER, everyone, 1, MPI_INTEGER, reversed, error)
  if (any(everyone /= [(ranks - i, i = 1, ranks)])) error stop 'allgather'
  call MPI_Comm_free(reversed, error)

  call MPI_Alltoall(everyone, 1, MPI_INTEGER, exchanged, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
  if (any(exchanged /= ranks - 1 - rank)) error stop 'alltoall'

  call MPI_Scan(mine, prefix, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (prefix(1) /= rank * (rank + 1) / 2) error stop 'scan'
  call MPI_Finalize(error)
end program collectives
