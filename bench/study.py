#!/usr/bin/env python3
"""Records four applications, and replays their collectives on ragged simulated dragonflies under six strategies."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from applications import APPLICATIONS, record, time_end_to_end

ROOT = Path(__file__).resolve().parent.parent
FIXED = {"binomial": "binomial:radix=2", "LLF": "llf:radix=2", "GLF": "glf:radix=2"}
STRATEGIES = ["host", *FIXED, "automatic", "ideal"]
BROADCASTS = ("bcast", "multicast")


@dataclass(frozen=True)
class Cell:
    """One of a recording's different calls, under one strategy. Its figures are for all its occurrences."""

    collective: str
    members: str
    ranks: int
    root: int
    size: int | None
    seconds: float  # of the mean rank
    global_bytes: float


Outcome = dict[str, list[Cell]]  # by strategy


def output_of(command: list[str]) -> str:
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    return run.stdout


def global_messages(trace: Path) -> Iterator[tuple[float, float]]:
    """The start and size of each message between two groups, from SimGrid's trace."""
    lines = trace.read_text().splitlines()
    groups = ["", *(host.partition("s")[0] for host in lines[-1].split()[2:])]  # the trace counts ranks from 1
    seen = set()
    for words in (line.split() for line in lines if line.startswith("15 ")):
        sender, receiver, tag, serial = map(int, words[6].split("_"))
        # A program's own messages, which are those with a valid tag, appear twice.
        message = words[1], sender, receiver, tag, serial if tag < 0 else 0
        if groups[sender] != groups[receiver] and message not in seen:
            seen.add(message)
            yield float(words[1]), float(words[7])


class Machine:
    """A simulated dragonfly, on which topocoll has been calibrated."""

    def __init__(self, shape: list[str], folder: Path) -> None:
        self.simulate = [str(ROOT / "scripts/simulate"), *shape]
        self.config, self.trace = str(folder / "site.toml"), folder / "replay.trace"
        Path(self.config).unlink(missing_ok=True)
        output_of([*self.simulate, "topocoll", "calibrate", "--output", self.config])

    def replay(self, recording: Path, selector: str, *options: str) -> Outcome:
        command = [*self.simulate, "--selector", selector, "--trace", str(self.trace), "topocoll", "replay"]
        command += [str(recording), "--config", self.config, "--isolated", "--multicast", "--json", *options]
        calls: list[dict[str, Any]] = json.loads(output_of(command))["calls"]
        starts = sorted({call[key] for call in calls for key in ("began", "host_began")} - {None})
        sent: dict[float, float] = defaultdict(float)
        for time, size in global_messages(self.trace):
            if index := bisect_right(starts, time + 1e-11):
                sent[starts[index - 1]] += size

        outcome: Outcome = defaultdict(list)
        # Real MPIs return from an empty call at once, as topocoll does. SimGrid's ports do not.
        for call in (call for call in calls if call["bytes"] != 0 or call["collective"] == "barrier"):
            facts = call["collective"], call["members"], call["ranks"], call["root"], call["bytes"]
            cell = Cell(*facts, call["seconds"], sent[call["began"]] * call["count"])
            outcome["automatic"].append(cell)
            if call["host_seconds"] is not None:
                outcome["host"].append(Cell(*facts, call["host_seconds"], sent[call["host_began"]] * call["count"]))
            if call["ideal_seconds"] is not None:
                cell = Cell(*facts, call["ideal_seconds"], call["bytes"] * (call["groups"] - 1) * call["count"])
            outcome["ideal"].append(cell)
        return outcome

    def study(self, recording: Path, selector: str) -> Outcome:
        """A fixed strategy is one for broadcasts. The other collectives keep the automatic choice."""
        outcome = self.replay(recording, selector)
        for name, algorithm in FIXED.items():
            options = ["--without-host", "--collectives", ",".join(BROADCASTS), "--algorithm"]
            options.append(",".join(f"{collective}={algorithm}" for collective in BROADCASTS))
            has_any = any(cell.collective in BROADCASTS for cell in outcome["automatic"])  # or the replay refuses
            forced = iter(self.replay(recording, selector, *options)["automatic"] if has_any else [])
            outcome[name] = [next(forced) if cell.collective in BROADCASTS else cell for cell in outcome["automatic"]]
        return outcome


def total(outcomes: list[Outcome], strategy: str, figure: str, collectives: tuple[str, ...] = ()) -> float:
    """The mean over the machines."""
    chosen = ([c for c in outcome[strategy] if c.collective in collectives or not collectives] for outcome in outcomes)
    return float(mean(sum(getattr(cell, figure) for cell in cells) for cells in chosen))


def print_table(results: dict[str, list[Outcome]]) -> None:
    rows = [
        ("all collectives, µs", "seconds", (), 1e6),
        ("broadcasts to all ranks, µs", "seconds", ("bcast",), 1e6),
        ("multicasts, µs", "seconds", ("multicast",), 1e6),
        ("on global links, MB", "global_bytes", (), 1e-6),
    ]
    print(f"| | | {' | '.join(STRATEGIES)} |\n|---|---|{'--:|' * len(STRATEGIES)}")
    for name, outcomes in results.items():
        for index, (label, figure, collectives, scale) in enumerate(rows):
            values = [total(outcomes, strategy, figure, collectives) * scale for strategy in STRATEGIES]
            if any(values):
                shown = (f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}" for value in values)
                print(f"| {name if index == 0 else ''} | {label} | {' | '.join(shown)} |")
    gains = [total(one, "host", "seconds") / total(one, "automatic", "seconds") for one in results.values()]
    print(f"\nSpeed-up over the host: {', '.join(f'{gain:.2f}' for gain in gains)}", end="")
    print(f"; geometric mean {geometric_mean(gains):.2f}")


def print_losses(results: dict[str, list[Outcome]]) -> None:
    """Calls that differ only in members and root count as one."""
    print("\nWhere the automatic choice loses most, in µs for the mean rank:")
    losses = []
    for name, outcomes in results.items():
        for machine, outcome in enumerate(outcomes):
            for strategy in ("host", *FIXED):
                lost: dict[Cell, float] = defaultdict(float)
                for ours, theirs in zip(outcome["automatic"], outcome[strategy]):
                    lost[replace(ours, members="", root=0, seconds=0, global_bytes=0)] += ours.seconds - theirs.seconds
                whole = total([outcome], "automatic", "seconds")
                losses += [(time / whole, time, name, machine, strategy, cell) for cell, time in lost.items()]
    for share, time, name, machine, strategy, cell in sorted(losses, key=lambda loss: -loss[0])[:8]:
        call = f"{cell.collective} of {cell.size} bytes on {cell.ranks} ranks"
        if share > 0:
            print(f"  {time * 1e6:.1f} ({share:.1%} of {name}) to {strategy} on machine {machine + 1}: {call}")


def plot(results: dict[str, list[Outcome]], file: Path) -> None:
    from matplotlib import pyplot  # type: ignore[import-not-found]

    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "study", "font.size": 9}
    figure, axes = pyplot.subplots(2, len(results), figsize=(10, 4.6), sharey=True, squeeze=False, layout="constrained")
    panels = [("seconds", 1e3, "simulated ms in collectives"), ("global_bytes", 1e-6, "MB on global links")]
    for row, (what, scale, label) in zip(axes, panels):
        for axis, (name, outcomes) in zip(row, results.items()):
            parts = [("all other collectives", (), "#b8c2cf"), ("multicasts", BROADCASTS, "#e9a23b")]
            for part, collectives, colour in [*parts, ("broadcasts to all ranks", ("bcast",), "#2a6fbb")]:
                lengths = [total(outcomes, strategy, what, collectives) * scale for strategy in STRATEGIES]
                axis.barh(STRATEGIES, lengths, color=colour, label=part)
            axis.set(xlabel=label, title=name if what == "seconds" else "", ylim=(len(STRATEGIES) - 0.4, -0.6))
            axis.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(" ")  # keeps room for the legend
    figure.legend(*axes[0][0].get_legend_handles_labels(), loc="lower center", ncol=3, frameon=False)
    figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("recordings", nargs="*", type=Path, help="of your own, in place of the four applications")
    add("--nodes", nargs="+", default=["7,1,5,3", "3,9,1,6,2,11"], help="for each machine, the nodes in each group")
    add("--selector", default="ompi", help="the host: SimGrid's port of ompi, mpich, mvapich2 or impi")
    add("--folder", type=Path, default=ROOT / "build/study", help="keeps the recordings for the next run")
    add("--plot", type=Path, help="also draw the results into this file; needs Matplotlib")
    add("--end-to-end", type=int, metavar="RUNS", help="only time the applications on two real cores, so many times")
    options = parser.parse_args()
    if options.end_to_end:
        return time_end_to_end(options.folder, options.end_to_end)

    recordings = {path.stem: path.resolve() for path in options.recordings}
    recordings = recordings or {name: record(name, options.folder) for name in APPLICATIONS}
    ranks = max(
        int(count) for path in recordings.values() for count in re.findall(r"(?mi)^ranks (\d+)", path.read_text())
    )
    results: dict[str, list[Outcome]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for nodes in options.nodes:
            ranks_per_node = -(-ranks // sum(map(int, nodes.split(","))))
            machine = Machine(["--nodes", nodes, "--ranks-per-node", str(ranks_per_node)], Path(folder))
            os.environ.setdefault("SIMGRID_PREFIX", str(ROOT / "build/simgrid/installed"))  # it is built by now
            for name, recording in recordings.items():
                results[name].append(machine.study(recording, options.selector))
    print_table(results)
    print_losses(results)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
