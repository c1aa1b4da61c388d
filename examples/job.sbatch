#!/usr/bin/env bash
# Usage: sbatch job.sbatch PROGRAM [ARGUMENT...], after `module load topocoll`.
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=4
#SBATCH --time=00:30:00
set -euo pipefail

# Measuring takes under 30 s, and the file serves all later jobs on this machine.
[[ -e machine.toml ]] || srun --cpu-bind=cores topocoll calibrate --output machine.toml

report=report-$SLURM_JOB_ID
srun --cpu-bind=cores topocoll run --config machine.toml --report "$report.json" "$@"
topocoll report "$report.json"
