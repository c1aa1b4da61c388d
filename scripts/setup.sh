# shellcheck shell=bash
# The set-up that scripts/demo, scripts/test and scripts/lint share. Sourcing it moves to the project's root.
# shellcheck disable=SC2034  # the scripts that source this file use the lists

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Debian and Ubuntu packages.
build_packages=(
  g++ cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libhwloc-dev libboost-graph-dev libcli11-dev libfmt-dev
  libhwy-dev libtomlplusplus-dev libyaml-cpp-dev nlohmann-json3-dev
)
test_packages=(
  catch2 gfortran graphviz jq mpich libmpich-dev python3-mpi4py lammps lammps-examples hpcc scalapack-mpi-test
  chromium dpkg-dev environment-modules file git man-db
)
simulation_packages=(libsimgrid-dev python3)
lint_packages=(clang-format clang-tidy git python3-venv shellcheck)

heading() { printf '\n== %s\n' "$*"; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed for you. You need the likes of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  heading "Installing missing packages: ${missing[*]}"
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# NVSHMEM is optional, and NVIDIA ships it as a Python package. The presets with tests look for it in build/nvshmem.
install_nvshmem() {
  [[ ! -d build/nvshmem && $(nvcc --version 2>/dev/null) =~ release\ ([0-9]+) ]] || return 0
  python3 -m pip install --quiet --disable-pip-version-check --no-deps --target build/nvshmem \
    "nvidia-nvshmem-cu${BASH_REMATCH[1]}==3.4.5" || echo "Going on without NVSHMEM"
}
