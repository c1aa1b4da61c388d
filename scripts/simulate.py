"""Runs a plain MPI program, with topocoll under it, on a simulated dragonfly."""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from dragonfly import Dragonfly, ragged_groups

MOST_RANKS = 8192  # each rank maps its own copy of the program, and Linux limits a process's mappings
TRACING = ["tracing", "tracing/smpi", "tracing/smpi/internals", "tracing/smpi/display-sizes"]
LOG_OF_MESSAGES = ["--log=smpi_request.thres:verbose", "--log=smpi_request.fmt:request:%r:%m%n"]
LOGGED_SEND = re.compile(r"request:(\d+)\.\d+:New send .* size = (\d+), src = (\d+), dst = (\d+),")


def counts(text: str) -> list[int]:
    numbers = [int(word) for word in text.split(",")]
    if not all(1 <= number <= MOST_RANKS for number in numbers):
        raise argparse.ArgumentTypeError(f"'{text}' should hold numbers from 1 to {MOST_RANKS}")
    return numbers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/simulate", description=__doc__)
    add = parser.add_argument
    add("--prefix", type=Path, required=True, help=argparse.SUPPRESS)
    add("--nodes", type=counts, default=[32], help="in all (default: 32), or in each group, as in 12,5,1")
    add("--groups", type=int, help="cut the nodes into so many groups of random sizes (default: 4)")
    add("--ranks-per-node", type=counts, default=[4], help="(default: 4); of several, as in 1,3,4, each node draws one")
    add("--order", choices=["packed", "shuffled", "round-robin"], default="packed", help="of ranks over the nodes")
    add("--global-gb-s", type=float, default=25, help="from one group to one other (default: 25)")
    add("--seed", type=int, default=1, help="for all that is random in the shape (default: 1)")
    add("--blind", action="store_true", help="withhold the host map from topocoll")
    add(
        "--selector",
        choices=["ompi", "mpich", "mvapich2", "impi"],
        help="SimGrid's port of this MPI, and no topocoll under a source",
    )
    add("--trace", type=Path, help="write SimGrid's Paje trace of all messages, and last the ranks' hosts")
    add("--traffic", action="store_true", help="also print the bytes sent between groups in each simulated second")
    add("--flags", type=shlex.split, default=[], help="for the compiler, as in --flags='-DN=8 more.c'")
    add("program", help="a C or C++ source, or the word topocoll for the tool")
    add("arguments", nargs=argparse.REMAINDER, help="for the program")
    options = parser.parse_args()

    nodes = sum(options.nodes)
    if options.groups is not None and not (len(options.nodes) == 1 and 1 <= options.groups <= nodes):
        parser.error("--groups needs one number of --nodes, and at least one node for each group")
    if nodes * max(options.ranks_per_node) > MOST_RANKS:
        parser.error(f"the limit is {MOST_RANKS} ranks")
    if not 0 < options.global_gb_s < float("inf"):
        parser.error("--global-gb-s must be above zero")
    if options.program != "topocoll" and not Path(options.program).is_file():
        parser.error(f"there is no file {options.program}")
    return options


def place_ranks(nodes: list[str], options: argparse.Namespace, rng: random.Random) -> list[str]:
    if options.order == "shuffled":
        nodes = rng.sample(nodes, len(nodes))
    seats = [(seat, node) for node in nodes for seat in range(rng.choice(options.ranks_per_node))]
    if options.order == "round-robin":
        seats.sort(key=lambda pair: pair[0])
    return [node for _, node in seats]


def build(options: argparse.Namespace, folder: Path) -> Path:
    prefix: Path = options.prefix.resolve()
    if options.program == "topocoll":
        return prefix / "bin/topocoll"
    source, program = Path(options.program).resolve(), folder / "program"
    package = prefix / "lib/pkgconfig/topocoll-pmpi.pc"
    link_flags = "" if options.selector else subprocess.check_output(["pkg-config", "--libs", package], text=True)
    libraries = shlex.split(link_flags)
    # Without the last flag, all ranks would share the statics of templates and inline functions.
    compiler = ["smpicc"] if source.suffix == ".c" else ["smpicxx", "-std=gnu++20", "-fno-gnu-unique"]
    command = [*compiler, "-O1", "-s", str(source), *options.flags, *libraries, "-lstdc++", "-o", str(program)]
    if subprocess.run(command).returncode:
        sys.exit(f"{options.program} does not compile")
    return program


def run_counting_traffic(command: list[str], environment: dict[str, str], group_of_rank: list[int]) -> int:
    """SimGrid logs every message, those inside its own collectives too, and numbers the ranks from 1."""
    between_groups: Counter[int] = Counter()
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        for line in process.stderr or ():
            if not line.startswith("request:"):
                sys.stderr.write(line)
            elif send := LOGGED_SEND.match(line):
                second, size, source, target = map(int, send.groups())
                between_groups[second] += size * (group_of_rank[source - 1] != group_of_rank[target - 1])
    for second, size in between_groups.items():
        print(f"second {second}: {size} bytes between groups")
    return process.returncode


def main() -> int:
    options = parse_arguments()
    rng = random.Random(options.seed)
    by_group = options.nodes
    if len(by_group) == 1:
        by_group = ragged_groups(by_group[0], options.groups or min(4, by_group[0]), rng)
    network = Dragonfly(by_group, options.global_gb_s, rng)
    hosts = place_ranks(network.nodes, options, rng)
    print(f"Simulating {len(hosts)} ranks; nodes in each group: {', '.join(map(str, by_group))}", file=sys.stderr)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        network.write(folder, hosts)
        settings = [f"--cfg=smpi/coll-selector:{options.selector}"] if options.selector else []
        if options.trace:
            settings += [*(f"--cfg={switch}:yes" for switch in TRACING), "--cfg=tracing/precision:12"]
            settings.append(f"--cfg=tracing/filename:{options.trace}")
        command = ["smpirun", "-np", str(len(hosts)), "-platform", f"{folder}/platform.xml"]
        command += ["-hostfile", f"{folder}/hostfile", "--log=root.thres:warning", *settings]
        environment = os.environ | ({} if options.blind else {"TOPOCOLL_TOPOLOGY": f"{folder}/hosts.csv"})
        command += [*(LOG_OF_MESSAGES if options.traffic else []), str(build(options, folder)), *options.arguments]
        if options.traffic:
            group_of_node = {node: switch.group for switch in network.switches for node in switch.nodes}
            status = run_counting_traffic(command, environment, [group_of_node[host] for host in hosts])
        else:
            status = subprocess.run(command, env=environment).returncode
    if options.trace:
        with options.trace.open("a") as trace:
            print("# hosts:", *hosts, file=trace)
    return status


if __name__ == "__main__":
    sys.exit(main())
