#!/usr/bin/env python3
"""Draws the speed-ups in the output of `topocoll bench --json` over the size, a panel for each collective."""

import argparse
import json
from collections import defaultdict
from math import ceil
from pathlib import Path

from matplotlib import pyplot  # type: ignore[import-not-found]

COLUMNS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()

    results = json.loads(options.results.read_text())
    curves: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for cell in results["cells"]:
        if cell["bytes"] > 0:
            curves[cell["collective"]][cell["variation"]][cell["bytes"]] = cell["speedup"]

    pyplot.rcParams["svg.fonttype"] = "none"
    rows = ceil(len(curves) / COLUMNS)
    figure, axes = pyplot.subplots(
        rows, COLUMNS, figsize=(10, 2 * rows), sharex=True, sharey=True, layout="constrained"
    )
    for (collective, variations), axis in zip(curves.items(), axes.flat):
        for variation, speedups in variations.items():
            axis.plot(list(speedups), list(speedups.values()), ".-", label=variation)
        axis.axhline(1, color="gray", linewidth=0.5)
        axis.set(title=collective, xscale="log", yscale="log")
        axis.set_yticks([1, 2, 4, 8], ["1", "2", "4", "8"])
        axis.minorticks_off()
    axes.flat[0].legend()
    figure.supxlabel("bytes")
    figure.supylabel(f"speed-up over {results['host_mpi']} on {results['ranks']} ranks", parse_math=False)
    figure.savefig(options.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
