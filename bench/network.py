#!/usr/bin/env python3
"""Times topocoll beside SimGrid's ports of four MPIs' selectors on a generated, simulated dragonfly."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
SIMULATE = HERE.parent / "scripts/simulate"
SELECTORS = ["ompi", "mpich", "mvapich2", "impi"]
CALLS = ["bcast", "reduce", "allreduce", "reduce_scatter", "allgather", "alltoall"]
CALLS += ["skewed_allgatherv", "skewed_alltoallv", "ordered_reduce_scatter"]
NIC_BYTES_PER_US = 25e3
CROSSING_US = 1.4

Cell = tuple[str, int]
Times = dict[Cell, float]  # in microseconds


def measure(command: list[str], cells: list[Cell], config: str | None = None) -> Times:
    """A cell in which the library fails is left out, and the run goes on after it."""
    environment = os.environ | ({"TOPOCOLL_CONFIG": config} if config else {})
    times: Times = {}
    while cells:
        arguments = [
            str(HERE / "network.c"),
            *(f"{name}:{size}" for name, size in cells),
        ]
        run = subprocess.run(command + arguments, env=environment, capture_output=True, text=True)
        rows = [row for row in map(str.split, run.stdout.splitlines()) if len(row) == 3 and row[0] in CALLS]
        times |= {(name, int(size)): float(time) for name, size, time in rows}
        if len(rows) < len(cells):
            print(
                f"No time for {cells[len(rows)]} with {command[-1]}:\n{run.stderr[-300:]}",
                file=sys.stderr,
            )
        cells = cells[len(rows) + 1 :]
    return times


def calibrated_times(command: list[str], cells: list[Cell]) -> Times:
    with tempfile.TemporaryDirectory() as folder:
        config = f"{folder}/site.toml"
        subprocess.run(
            [*command, "topocoll", "calibrate", "--output", config],
            check=True,
            capture_output=True,
        )
        return measure(command, cells, config)


def bound(cell: Cell, nodes: int, ranks_per_node: int) -> float:
    """One crossing, and the bytes that one NIC must carry."""
    name, size = cell
    vectors = 2 if name == "allreduce" else ranks_per_node if "alltoall" in name else 1
    return CROSSING_US + vectors * size * (nodes - 1) / nodes / NIC_BYTES_PER_US


def plot(columns: dict[str, Times], sizes: list[int], file: Path) -> None:
    from matplotlib import pyplot  # type: ignore[import-not-found]

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(3, 3, figsize=(10, 8), sharex=True, sharey=True, layout="constrained")
    best = columns["best selector"]
    for name, axis in zip(CALLS, axes.flat):
        for label, style in (("topocoll", "o-"), ("blind", "s--"), ("bound", "k:")):
            axis.plot(
                sizes,
                [best[name, size] / columns[label][name, size] for size in sizes],
                style,
                label=label,
            )
        axis.axhline(1, color="gray", linewidth=0.5)
        axis.set(title=name, xscale="log", yscale="log")
        axis.set_yticks([1, 2, 4, 8, 16], ["1", "2", "4", "8", "16"])
        axis.minorticks_off()
    axes.flat[0].legend()
    figure.supxlabel("bytes")
    figure.supylabel("simulated speed-up over the best of four selectors")
    figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=36)
    parser.add_argument("--groups", type=int, default=6)
    parser.add_argument("--ranks-per-node", type=int, default=3)
    parser.add_argument("--global-gb-s", type=float, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=[4096, 49152, 786432])
    parser.add_argument(
        "--plot",
        type=Path,
        help="also draw the speed-ups into this file; needs Matplotlib",
    )
    options = parser.parse_args()

    command = [str(SIMULATE)]
    for option in ("nodes", "groups", "ranks_per_node", "global_gb_s", "seed"):
        command += ["--" + option.replace("_", "-"), str(getattr(options, option))]
    cells = [(name, size) for name in CALLS for size in options.sizes]
    peers = [measure([*command, "--selector", selector], cells) for selector in SELECTORS]
    columns = {
        "best selector": {cell: min(peer[cell] for peer in peers if cell in peer) for cell in cells},
        "topocoll": calibrated_times(command, cells),
        "blind": calibrated_times([*command, "--blind"], cells),
        "bound": {cell: bound(cell, options.nodes, options.ranks_per_node) for cell in cells},
    }

    print(f"{'simulated microseconds':32}" + "".join(f"{label:>15}" for label in columns))
    for cell in cells:
        print(f"{cell[0]:24}{cell[1]:8}" + "".join(f"{times[cell]:15.1f}" for times in columns.values()))
    print("\nSpeed-up over the best selector, with the topology and blind:")
    for name in CALLS:
        own = [cell for cell in cells if cell[0] == name]
        best = geometric_mean(columns["best selector"][cell] for cell in own)
        means = (geometric_mean(columns[label][cell] for cell in own) for label in ("topocoll", "blind"))
        print(f"{name:24}" + "".join(f"{best / mean:8.2f}" for mean in means))
    if options.plot:
        plot(columns, options.sizes, options.plot)


if __name__ == "__main__":
    main()
