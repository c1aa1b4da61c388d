"""Times collectives from mpi4py, on fresh input for every call. See preloaded.py."""

from collections.abc import Callable
from statistics import median

from mpi4py import MPI  # type: ignore[import-not-found]

world = MPI.COMM_WORLD
calls: dict[str, Callable[..., None]] = {
    "bcast": lambda given, _: world.Bcast(given),
    "allreduce": lambda given, result: world.Allreduce(given, result),
    "allgather": lambda given, result: world.Allgather(given[: len(given) // world.size], result),
    "alltoall": lambda given, result: world.Alltoall(given, result),
}

for name, call in calls.items():
    if world.rank == 0:
        print(f"# Benchmarking {name}")
    for block in (1, 60, 2_000, 60_000):
        zeros = bytes(8 * block * world.size)
        inputs, results = bytearray(zeros), bytearray(zeros)
        doubles = memoryview(inputs).cast("d"), memoryview(results).cast("d")
        seconds = []
        for _ in range(300):
            inputs[:] = zeros
            world.Barrier()
            start = MPI.Wtime()
            call(*doubles)
            seconds.append(MPI.Wtime() - start)
        slowest = world.allreduce(median(seconds), op=MPI.MAX)
        if world.rank == 0:
            print(len(zeros), f"{slowest * 1e6:.3f}")
