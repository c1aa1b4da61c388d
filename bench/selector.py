#!/usr/bin/env python3
"""Judges the selector on generated, simulated dragonflies: its pick against the best of the forced candidates, and its
predictions against the simulated times."""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

SIMULATE = Path(__file__).resolve().parent.parent / "scripts/simulate"


@dataclass
class Cell:
    name: str
    loss: float  # the pick's time over the best candidate's
    errors: list[float]  # of each candidate's prediction, relative; the pick's comes first


def shape_of(seed: int, nodes: int) -> list[str]:
    rng = random.Random(seed)
    options = {
        "--seed": seed,
        "--nodes": nodes,
        "--groups": min(nodes, rng.randint(2, 6)),
        "--ranks-per-node": rng.choice(["1", "2", "4", "2,3,4"]),
        "--global-gb-s": rng.choice([25, 50, 100]),
    }
    return [str(word) for option in options.items() for word in option]


def measure(seed: int, options: argparse.Namespace) -> Iterator[Cell]:
    rng = random.Random(seed)
    sizes = ",".join(str(8 * int(2 ** rng.uniform(low, low + 4))) for low in (0, 7, 13))
    tool = [str(SIMULATE), *shape_of(seed, options.nodes), "topocoll"]
    with tempfile.TemporaryDirectory() as folder:
        output = ["--output", f"{folder}/site.toml"]
        subprocess.run([*tool, "calibrate", *output], check=True, stdout=subprocess.DEVNULL)
        cells = ["--collectives", options.collectives, "--sizes", sizes]
        breadth = ["--algorithms", str(options.algorithms), "--varied", str(options.varied), "--without-native"]
        result = json.loads(subprocess.check_output([*tool, "tune", *output, *cells, *breadth, "--json"]))
    for cell in result["cells"]:
        times = [contender["seconds"] for contender in cell["contenders"]]
        errors = [abs(contender["predicted_seconds"] / contender["seconds"] - 1) for contender in cell["contenders"]]
        yield Cell(f"{cell['collective']} of {cell['bytes']} bytes, seed {seed}", times[0] / min(times), errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[1, 2, 3], help="each gives a placement and three sizes"
    )
    parser.add_argument("--nodes", type=int, default=24)
    parser.add_argument("--collectives", default="bcast,reduce,allreduce,reduce_scatter_block,allgather,alltoall")
    parser.add_argument("--algorithms", type=int, default=99, help="how many of the leading algorithms to force")
    parser.add_argument("--varied", type=int, default=3, help="how many of those with neighbouring parameters too")
    options = parser.parse_args()

    cells = [cell for seed in options.seeds for cell in measure(seed, options)]
    worst = max(cells, key=lambda cell: cell.loss)
    errors = [error for cell in cells for error in cell.errors]
    print(f"\nSimulated: {len(cells)} cells, {len(errors)} candidates.")
    print(f"The pick over the best candidate: {geometric_mean(cell.loss for cell in cells):.3f} in geometric mean.")
    print(f"The worst cell: {worst.loss:.3f} ({worst.name}).")
    print(f"Median error of a prediction: {median(cell.errors[0] for cell in cells):.1%} for the picks,", end=" ")
    print(f"{median(errors):.1%} for all candidates.")


if __name__ == "__main__":
    main()
