#!/usr/bin/env python3
"""Times topocoll beside SimGrid's ports of four MPIs' selectors on a generated, simulated dragonfly."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SIMULATE = HERE.parent / "scripts/simulate"
SELECTORS = ["ompi", "mpich", "mvapich2", "impi"]
CALLS = ["bcast", "reduce", "allreduce", "reduce_scatter", "allgather", "alltoall"]
CALLS += ["skewed_allgatherv", "skewed_alltoallv", "ordered_reduce_scatter"]
BEST = "best selector"
NIC_BYTES_PER_US = 25e3
CROSSING_US = 1.4


class Variant(NamedTuple):
    simulate: list[str]
    calibrate: list[str] | None


VARIANTS = {
    "topocoll": Variant([], []),
    "blind": Variant(["--blind"], []),
    "built-in rates": Variant([], ["--built-in-rates"]),
    "uncalibrated": Variant([], None),
}


class Result(NamedTuple):
    microseconds: float
    global_bytes: int


Cell = tuple[str, int]
Results = dict[Cell, Result]


def measure(command: list[str], cells: list[Cell], config: str | None = None) -> Results:
    """A cell in which the library fails is left out, and the run goes on after it."""
    environment = os.environ | ({"TOPOCOLL_CONFIG": config} if config else {})
    results: Results = {}
    while cells:
        arguments = ["--traffic", str(HERE / "network.c"), *(f"{name}:{size}" for name, size in cells)]
        run = subprocess.run(command + arguments, env=environment, capture_output=True, text=True)
        traffic = dict(re.findall(r"second (\d+): (\d+) bytes", run.stdout))
        rows = re.findall(r"^(\w+) (\d+) ([\d.]+) (\d+)$", run.stdout, re.MULTILINE)
        for name, size, time, second in rows:
            results[name, int(size)] = Result(float(time), int(traffic.get(second, 0)))
        if len(rows) < len(cells):
            print(f"No time for {cells[len(rows)]} with {command[-1]}:\n{run.stderr[-300:]}", file=sys.stderr)
        cells = cells[len(rows) + 1 :]
    return results


def measure_variant(command: list[str], variant: Variant, cells: list[Cell]) -> Results:
    command = command + variant.simulate
    if variant.calibrate is None:
        return measure(command, cells)
    with tempfile.TemporaryDirectory() as folder:
        config = f"{folder}/site.toml"
        calibrate = ["topocoll", "calibrate", *variant.calibrate, "--output", config]
        subprocess.run(command + calibrate, check=True, capture_output=True)
        return measure(command, cells, config)


def bound(cell: Cell, nodes: int, ranks_per_node: int) -> float:
    """One crossing, and the bytes that one NIC must carry."""
    name, size = cell
    vectors = 2 if name == "allreduce" else ranks_per_node if "alltoall" in name else 1
    return CROSSING_US + vectors * size * (nodes - 1) / nodes / NIC_BYTES_PER_US


def plot(columns: dict[str, Results], value: Callable[[Cell, Result], float], title: str, file: str) -> None:
    from matplotlib import pyplot, ticker  # type: ignore[import-not-found]

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(3, 3, figsize=(10, 7), sharex=True, layout="constrained")
    for name, axis in zip(CALLS, axes.flat):
        for label, style in (("topocoll", "o-"), ("blind", "s--"), (BEST, "k:")):
            points = {cell[1]: value(cell, result) for cell, result in columns[label].items() if cell[0] == name}
            axis.plot(list(points), list(points.values()), style, label=label)
        axis.set(title=name, xscale="log", ylim=(0, None))
        axis.xaxis.set_minor_locator(ticker.NullLocator())
    axes.flat[0].legend()
    figure.supxlabel("bytes")
    figure.supylabel(f"{title} (simulated)")
    figure.savefig(file, metadata={"Date": None})


def print_tables(columns: dict[str, Results], cells: list[Cell]) -> None:
    def speed_up(results: Results, among: list[Cell]) -> str:
        return f"{geometric_mean(columns[BEST][c].microseconds / results[c].microseconds for c in among):16.2f}"

    heading = "".join(f"{label:>16}" for label in columns)
    print(f"{'Simulated microseconds':32}{heading}")
    for cell in cells:
        times = (f"{results[cell].microseconds:16.1f}" for results in columns.values())
        print(f"{cell[0]:24}{cell[1]:8}" + "".join(times))
    print(f"\n{'Speed-up over the best selector':32}{heading}")
    for name in [*CALLS, "all"]:
        among = [cell for cell in cells if name in (cell[0], "all")]
        print(f"{name:32}" + "".join(speed_up(results, among) for results in columns.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=36)
    parser.add_argument("--groups", type=int, default=6)
    parser.add_argument("--ranks-per-node", type=int, default=3)
    parser.add_argument("--global-gb-s", type=float, default=25)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=[4096, 49152, 786432])
    parser.add_argument("--plots", metavar="STEM", help="also draw STEM-{speed-up,bound,global}.svg; needs Matplotlib")
    options = parser.parse_args()

    command = [str(SIMULATE)]
    for option in ("nodes", "groups", "ranks_per_node", "global_gb_s", "seed"):
        command += ["--" + option.replace("_", "-"), str(getattr(options, option))]
    cells = [(name, size) for name in CALLS for size in options.sizes]
    peers = {selector: measure([*command, "--selector", selector], cells) for selector in SELECTORS}
    best = {cell: min(peer[cell] for peer in peers.values() if cell in peer) for cell in cells}
    columns = {BEST: best} | {label: measure_variant(command, variant, cells) for label, variant in VARIANTS.items()}
    print_tables(columns, cells)

    if options.plots:
        shape = options.nodes, options.ranks_per_node
        charts: dict[str, tuple[str, Callable[[Cell, Result], float]]] = {
            "speed-up": ("speed-up over the best selector", lambda c, r: best[c].microseconds / r.microseconds),
            "bound": ("time over the bound", lambda c, r: r.microseconds / bound(c, *shape)),
            "global": ("bytes on global links over the size of the call", lambda c, r: r.global_bytes / c[1]),
        }
        for name, (title, value) in charts.items():
            plot(columns, value, title, f"{options.plots}-{name}.svg")


if __name__ == "__main__":
    main()
