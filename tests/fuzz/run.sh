#!/usr/bin/env bash
# usage: run.sh [SECONDS [TARGET...]]
# Fuzzes each target for so long, 60 seconds by default. What it learns is kept for the next time.
set -euo pipefail
cd "$(dirname "$0")/../.."
targets=("${@:2}")
[ $# -gt 1 ] || mapfile -t targets < <(basename -s .cpp tests/fuzz/*.cpp)

tests/support/sanitizers/configure.sh build-fuzz 1 address,undefined,fuzzer-no-link
ninja -j "$(nproc)" -C build-fuzz fuzzers
status=0
for target in "${targets[@]}"; do
  corpus=build-fuzz/corpus/$target
  mkdir -p "$corpus"
  tests/fuzz/one.sh build-fuzz "$target" -max_total_time="${1:-60}" "$corpus" || status=1
done
exit $status
