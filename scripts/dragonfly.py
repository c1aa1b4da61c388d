"""A job on a dragonfly, written out as a SimGrid platform, a host file and a topocoll host map."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

NIC_GB_S, LOCAL_GB_S, COPY_GB_S, MEMORY_GB_S = 25, 50, 20, 160
MOST_NODES_ON_SWITCH = 8
MESSAGE_OVERHEAD = "0:2.5e-7:0"
# SimGrid's defaults describe TCP on Gigabit Ethernet, and would count the time that the simulation itself takes.
SETTINGS = {
    "network/TCP-gamma": "1e12",
    "network/crosstraffic": "0",
    "network/weight-S": "0",
    "smpi/async-small-thresh": "16384",
    "smpi/send-is-detached-thresh": "16384",
    "smpi/bw-factor": "0:1",
    "smpi/lat-factor": "0:1",
    "smpi/os": MESSAGE_OVERHEAD,
    "smpi/ois": MESSAGE_OVERHEAD,
    "smpi/or": MESSAGE_OVERHEAD,
    "smpi/test": "1e-7",
    "smpi/iprobe": "1e-7",
    "smpi/grow-injected-times": "no",
    "smpi/simulate-computation": "no",
    "smpi/host-speed": "1Gf",
    "smpi/wtime": "0",
}


@dataclass(frozen=True)
class Switch:
    name: str
    group: int
    nodes: tuple[str, ...]


def ragged_groups(nodes: int, groups: int, rng: random.Random) -> list[int]:
    """Cuts the nodes into groups at random places."""
    cuts = [0, *sorted(rng.sample(range(1, nodes), groups - 1)), nodes]
    return [end - start for start, end in zip(cuts, cuts[1:])]


def link(name: str, gb_s: float, latency_ns: int = 300, sharing: str = "SHARED") -> str:
    return f'<link id="{name}" bandwidth="{gb_s}GBps" latency="{latency_ns}ns" sharing_policy="{sharing}"/>'


def route(source: str, target: str, links: list[str], between_zones: bool = False) -> str:
    tag = "zoneRoute" if between_zones else "route"
    gateways = f' gw_src="{source}-router" gw_dst="{target}-router"' if between_zones else ""
    hops = "".join(f'<link_ctn id="{name}"/>' for name in links)
    return f'<{tag} src="{source}" dst="{target}"{gateways} symmetrical="NO">{hops}</{tag}>'


def switch_zone(switch: Switch) -> Iterator[str]:
    """A zone for each switch keeps the number of routes far below that of the pairs of nodes."""
    router = f"{switch.name}-router"
    yield f'<zone id="{switch.name}" routing="Full"><router id="{router}"/>'
    for node in switch.nodes:
        yield f'<host id="{node}" speed="1Gf" core="256"/>'
        yield link(f"{node}-out", NIC_GB_S) + link(f"{node}-in", NIC_GB_S)
        yield link(f"{node}-core", COPY_GB_S, 100, "FATPIPE") + link(f"{node}-memory", MEMORY_GB_S, 0)
    for node in switch.nodes:
        yield route(node, node, [f"{node}-core", f"{node}-memory"])
        yield route(node, router, [f"{node}-out"]) + route(router, node, [f"{node}-in"])
    for source, target in permutations(switch.nodes, 2):
        yield route(source, target, [f"{source}-out", f"{target}-in"])
    yield "</zone>"


class Dragonfly:
    """Every two switches of a group are linked, and so are every two groups. Routes are minimal."""

    def __init__(self, nodes_by_group: list[int], global_gb_s: float, rng: random.Random) -> None:
        self.global_gb_s = global_gb_s
        self.groups: list[list[Switch]] = [[] for _ in nodes_by_group]
        for group, left in enumerate(nodes_by_group):
            while left:
                count = rng.randint(1, min(left, MOST_NODES_ON_SWITCH))
                name = f"g{group}s{len(self.groups[group])}"
                self.groups[group].append(Switch(name, group, tuple(f"{name}n{node}" for node in range(count))))
                left -= count
        self.switches = [switch for group in self.groups for switch in group]
        self.nodes = [node for switch in self.switches for node in switch.nodes]

    def gateway(self, group: int, other: int) -> Switch:
        return self.groups[group][other % len(self.groups[group])]

    def links_between(self, source: Switch, target: Switch) -> list[str]:
        def local(start: Switch, end: Switch) -> list[str]:
            return [] if start == end else [f"{start.name}-{end.name}"]

        if source.group == target.group:
            return local(source, target)
        near, far = self.gateway(source.group, target.group), self.gateway(target.group, source.group)
        return [*local(source, near), f"g{source.group}-g{target.group}", *local(far, target)]

    def platform(self) -> Iterator[str]:
        yield '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">'
        yield '<platform version="4.1"><config>'
        yield from (f'<prop id="{name}" value="{value}"/>' for name, value in SETTINGS.items())
        yield '</config><zone id="dragonfly" routing="Full">'
        for switch in self.switches:
            yield from switch_zone(switch)
        for group in self.groups:
            yield from (link(f"{a.name}-{b.name}", LOCAL_GB_S) for a, b in permutations(group, 2))
        yield from (link(f"g{a}-g{b}", self.global_gb_s) for a, b in permutations(range(len(self.groups)), 2))
        for source, target in permutations(self.switches, 2):
            yield route(source.name, target.name, self.links_between(source, target), between_zones=True)
        yield "</zone></platform>\n"

    def write(self, folder: Path, host_of_rank: list[str]) -> None:
        (folder / "platform.xml").write_text("\n".join(self.platform()))
        (folder / "hostfile").write_text("".join(f"{host}\n" for host in host_of_rank))
        rows = (f"{node},g{switch.group},{switch.name}\n" for switch in self.switches for node in switch.nodes)
        (folder / "hosts.csv").write_text("host,group,switch\n" + "".join(rows))
