"""Short runs of four of Debian's MPI applications, for bench/study.py. `topocoll` must be on the PATH."""

import json
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import median

RECORDED_GRID, REAL_GRID = (4, 8), (1, 2)
Grid = tuple[int, int]


def lammps(folder: Path, grid: Grid) -> list[str]:
    example = Path("/usr/share/lammps/examples/peptide")
    script = (example / "in.peptide").read_text().replace("data.peptide", str(example / "data.peptide"))
    (folder / "in.peptide").write_text(re.sub(r"(?m)^run\s.*", "run 50", script))
    return ["lmp", "-in", "in.peptide"]


def gromacs(folder: Path, grid: Grid) -> list[str]:
    includes = "".join(f'#include "oplsaa.ff/{name}.itp"\n' for name in ("forcefield", "spce"))
    (folder / "topol.top").write_text(f"{includes}[ system ]\nwater\n[ molecules ]\n")
    settings = "dt=0.002 nsteps=40 coulombtype=PME rcoulomb=0.8 rvdw=0.8 tcoupl=v-rescale tc-grps=System tau-t=0.1"
    settings += " ref-t=300 gen-vel=yes gen-seed=1 nstcalcenergy=10 "
    (folder / "grompp.mdp").write_text(settings.replace(" ", "\n"))
    for step in ("solvate -cs spc216.gro -box 5.586 -o conf.gro -p topol.top", "grompp"):
        subprocess.run(["gmx", "-nobackup", *step.split()], cwd=folder, check=True, capture_output=True)
    return "gmx_mpi -nobackup mdrun -ntomp 1 -npme 0 -dlb no -notunepme -pin off -noconfout".split()


def hpcc(folder: Path, grid: Grid) -> list[str]:
    text = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    for name, value in (("Ns", 640), ("Ps", grid[0]), ("Qs", grid[1])):
        text = re.sub(rf"(?m)^\d+(?= +{name}$)", str(value), text)
    (folder / "hpccinf.txt").write_text(text)
    return ["hpcc"]


def scalapack(folder: Path, grid: Grid) -> list[str]:
    """One QR factorisation of order 512, in blocks of 32, and the check of its result."""
    lines = ["'QR'", "'MPI'", "'QR.out'", 6, 1, "'QR'", 1, 512, 512, 1, 32, 32, 1, *grid, 5.0]
    (folder / "QR.dat").write_text("".join(f"{line}\n" for line in lines))
    return [str(next(Path("/usr/lib").glob("*/scalapack/openmpi-tests/xdqr")))]


APPLICATIONS: dict[str, Callable[[Path, Grid], list[str]]] = {
    "LAMMPS": lammps,
    "GROMACS": gromacs,
    "HPCC": hpcc,
    "ScaLAPACK": scalapack,
}


def launch(command: list[str], folder: Path, grid: Grid, *options: str) -> None:
    mpirun = ["mpirun.openmpi", "--oversubscribe", "-n", str(grid[0] * grid[1])]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with (folder / "output.txt").open("w") as output:
        command = [*mpirun, "topocoll", "run", *options, *command]
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=output, stderr=output)


def prepare(name: str, parent: Path, grid: Grid) -> tuple[list[str], Path]:
    folder = parent.resolve() / f"{name}-{grid[0]}x{grid[1]}"
    folder.mkdir(parents=True, exist_ok=True)
    return APPLICATIONS[name](folder, grid), folder


def record(name: str, parent: Path) -> Path:
    recording = parent.resolve() / f"{name}.rec"
    if not recording.exists():
        launch(*prepare(name, parent, RECORDED_GRID), RECORDED_GRID, "--record", str(recording))
    return recording


def time_end_to_end(parent: Path, runs: int) -> None:
    """The host MPI and topocoll take turns. Both write a report, which has the time from MPI_Init to MPI_Finalize."""
    for name in APPLICATIONS:
        command, folder = prepare(name, parent, REAL_GRID)
        times: dict[str, list[tuple[float, float]]] = {"host": [], "topocoll": []}
        for _ in range(runs):
            for side, options in (("host", ["--disable"]), ("topocoll", [])):
                launch(command, folder, REAL_GRID, "--report", "job.json", *options)
                job = json.loads(subprocess.check_output(["topocoll", "report", "--json", "job.json"], cwd=folder))
                times[side].append((job["job_seconds"] * 1e3, job["seconds"] * 1e3))
        for side, pairs in times.items():
            whole, inside = zip(*pairs)
            spread = f"{min(whole):.0f} to {max(whole):.0f}"
            print(f"{name:10}{side:9}{median(whole):6.0f} ms ({spread}), {median(inside):.1f} ms in collectives")
