#!/usr/bin/env python3
"""Runs other benchmarks without and with the interposer, in alternating rounds, and prints the speed-ups.

It reads the tables of the OSU collectives, of IMB-MPI1, and of loop.f90 and loop.py in this folder.
"""

import argparse
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

Cell = tuple[str, int]


def microseconds_in(output: str) -> dict[Cell, float]:
    """A row starts with its bytes, unless it is a barrier's, and ends with its mean time."""
    times = {}
    collective = ""
    for line in output.splitlines():
        if title := re.match(r"# (?:Benchmarking|OSU MPI) (\S+)", line):
            collective = title[1].lower()
        elif re.fullmatch(r"[\s\d.]*\d\s*", line):
            numbers = line.split()
            size = 0 if collective == "barrier" else int(numbers[0])
            if size > 0 or collective == "barrier":
                times[collective, size] = float(numbers[-1])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interposer", type=Path, help="libtopocoll_pmpi.so, built for the programs' MPI")
    parser.add_argument("programs", nargs="+", help="each a command in one word, such as 'osu_bcast -m 8:1024'")
    parser.add_argument("--launcher", default="mpirun -n 2 --bind-to core")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    host: dict[Cell, list[float]] = defaultdict(list)
    ours: dict[Cell, list[float]] = defaultdict(list)
    for program in args.programs * args.rounds:
        for times, preload in ((host, []), (ours, [f"LD_PRELOAD={args.interposer.resolve()}"])):
            command = [*shlex.split(args.launcher), "env", *preload, *shlex.split(program)]
            output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=600).stdout
            for cell, time in microseconds_in(output).items():
                times[cell].append(time)

    speedups = {cell: median(host[cell]) / median(ours[cell]) for cell in host}
    for cell, speedup in speedups.items():
        print(f"{cell[0]:22}{cell[1]:10}{median(host[cell]):12.2f}{median(ours[cell]):12.2f}{speedup:8.2f}")
    worst = min(speedups, key=lambda cell: speedups[cell])
    slower = sum(speedup < 0.95 for speedup in speedups.values())
    print(f"speed-up {geometric_mean(speedups.values()):.2f}; {slower} of {len(speedups)} cells under 0.95;", end=" ")
    print(f"worst {speedups[worst]:.2f} ({worst[0]}, {worst[1]} B)")


if __name__ == "__main__":
    main()
