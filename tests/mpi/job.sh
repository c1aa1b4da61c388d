# shellcheck shell=bash
# Starts MPI jobs and reads their reports. A script that sources this runs in a folder of its own, and needs
# BUILD_DIR and MPIEXEC, which CTest sets.

set -euo pipefail
placements=$(realpath "$(dirname "${BASH_SOURCE[0]}")/placements")
PATH=$BUILD_DIR/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Open MPI must be told to run as root and with more ranks than cores. Looking for no network halves its start-up.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx OMPI_MCA_odls_base_sigkill_timeout=0
# The tests with long buffers would spend most of their time on page faults.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# launch PLACEMENT:RANKS COMMAND...: the placement is one_host, or the name of a file in placements/.
launch() {
  local placement=${1%:*} ranks=${1#*:} settings=(TOPOCOLL_REPORT="${TOPOCOLL_REPORT-$scratch/report.json}")
  if [[ $placement != one_host ]]; then
    head -n "$ranks" "$placements/$placement.hosts" >pretended.hosts
    settings+=(TOPOCOLL_PRETEND_HOSTS="$PWD/pretended.hosts" TOPOCOLL_TOPOLOGY="$placements/network.csv")
  fi
  rm -f report.json
  env "${settings[@]}" "$MPIEXEC" -n "$ranks" "${@:2}" </dev/null
}

# A value of TOPOCOLL_ALGORITHM on each line: the k-th algorithm of every collective.
algorithms_by_round() {
  topocoll algorithms --json | jq --raw-output '
    [.[] | select(.name != "native") | {name, collective: .collectives[]} | select(.collective != "multicast")]
    | group_by(.collective) | transpose[] | map(values | "\(.collective)=\(.name)") | join(",")'
}

# expect_report WHAT FILTER: the jq filter gives true for the last report's list of calls.
expect_report() {
  jq --exit-status ".calls | $2" report.json >/dev/null && return
  jq --compact-output '.calls[]' report.json >&2
  fail "the report should show $1"
}

# expect_served [PERCENT]: topocoll itself served all calls, or that share of them, and the host's have a reason.
expect_served() {
  expect_report "a count, a time and an algorithm for each entry, and a reason exactly where that is native" \
    'length > 0 and all(.count > 0 and .seconds >= 0 and (.algorithm == "native") == (.reason != null))'
  expect_report "that topocoll served ${1:-100}% of the calls" \
    "(map(select(.reason == null).count) | add // 0) * 100 >= (map(.count) | add) * ${1:-100}"
}

# expect_one_message PATTERN COMMAND...: the command fails, and just one line of its output matches.
expect_one_message() {
  if "${@:2}" >output.txt 2>&1; then fail "this should have failed: ${*:2}"; fi
  (($(grep -cE -- "$1" output.txt) == 1)) || fail "one line should match '$1' in: $(<output.txt)"
  if grep -qiE 'segmentation fault|terminate called' output.txt; then fail "a crash: $(<output.txt)"; fi
}

# expect_text PATTERN FILE
expect_text() { grep -qE -- "$1" "$2" || fail "'$1' should be in: $(<"$2")"; }
