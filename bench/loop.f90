! Times collectives from Fortran, on fresh input for every call. See preloaded.py.
program loop
  use mpi_f08
  implicit none
  character(*), parameter :: names(4) = [character(9) :: 'bcast', 'allreduce', 'allgather', 'alltoall']
  integer, parameter :: blocks(4) = [1, 60, 2000, 60000], repeats = 1000
  integer :: rank, ranks, name, block

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  do name = 1, size(names)
    if (rank == 0) print '(2a)', '# Benchmarking ', trim(names(name))
    do block = 1, size(blocks)
      call time_calls(name, blocks(block))
    end do
  end do
  call MPI_Finalize()

contains

  subroutine time_calls(collective, n)
    integer, intent(in) :: collective, n
    double precision, allocatable :: given(:), result(:)
    double precision :: seconds, start
    integer :: repeat

    allocate (given(n*ranks), result(n*ranks))
    do repeat = -repeats/10, repeats - 1
      if (repeat <= 0) seconds = 0
      given = repeat
      call MPI_Barrier(MPI_COMM_WORLD)
      start = MPI_Wtime()
      select case (collective)
      case (1); call MPI_Bcast(given, n*ranks, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD)
      case (2); call MPI_Allreduce(given, result, n*ranks, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
      case (3); call MPI_Allgather(given, n, MPI_DOUBLE_PRECISION, result, n, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD)
      case (4); call MPI_Alltoall(given, n, MPI_DOUBLE_PRECISION, result, n, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD)
      end select
      seconds = seconds + MPI_Wtime() - start
    end do
    call MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
    if (rank == 0) print '(i10, f12.3)', 8*n*ranks, seconds/repeats*1d6
  end subroutine
end program
