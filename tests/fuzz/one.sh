#!/usr/bin/env bash
# usage, at the root: one.sh BUILD TARGET [LIBFUZZER ARGUMENT...]
# Runs one fuzzer from fresh seeds. It prints a line, or what went wrong.
set -euo pipefail
program=$1/tests/fuzz/$2_fuzzer
dictionary=tests/fuzz/dictionaries/$2.txt
export UBSAN_OPTIONS=print_stacktrace=1

# Journals are synced, which in memory takes no time.
TMPDIR=$(mktemp -d -p /dev/shm)
export TMPDIR
trap 'rm -r "$TMPDIR"' EXIT
HEADWATER_SEEDS=$TMPDIR "$program"
# By name, as the order of a folder differs between machines.
seeds=$(printf '%s,' "$TMPDIR"/seed-*)
options=(-seed_inputs="${seeds%,}" -artifact_prefix="$program-" -timeout=60 -print_funcs=0)
[ ! -f "$dictionary" ] || options+=(-dict="$dictionary")

if "$program" "${options[@]}" "${@:3}" 2>"$program.log"; then
  echo "$2: $(grep -a '^#.*cov:' "$program.log" | tail -n 1)"
else
  tail -n 100 "$program.log" >&2
  echo "$2 failed. To see it again, give the file that was written to $program" >&2
  exit 1
fi
