"""mpi4py loads the MPI library long after the process, and the interposer, have started."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size

field = array("d", [rank + 1.0] * 10_000)
world.Allreduce(MPI.IN_PLACE, field)
assert set(field) == {size * (size + 1) / 2}

# Pickled objects have unequal sizes, so these make the calls with a count for each rank.
assert world.bcast({"from": rank}, root=size - 1) == {"from": size - 1}
assert world.allgather("x" * rank) == ["x" * peer for peer in range(size)]
assert world.alltoall([[rank] * peer for peer in range(size)]) == [[peer] * rank for peer in range(size)]
assert world.scatter(list(range(size)) if rank == 0 else None) == rank
world.Barrier()
