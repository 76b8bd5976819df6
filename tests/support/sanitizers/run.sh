#!/usr/bin/env bash
# The library's tests and a short run of each fuzzer under ASan and UBSan, which share one build,
# and the tracker's tests under TSan. Both builds are unoptimised, which is quickest to make.
set -euo pipefail
cd "$(dirname "$0")/../../.."
export HEADWATER_PLANS=10 HEADWATER_TEST_CHAIN=200000 HEADWATER_KILLS=2 HEADWATER_MUTATIONS=100
export UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1

tests/support/sanitizers/configure.sh build-asan 0 address,undefined,fuzzer-no-link
ninja -j "$(nproc)" -C build-asan fuzzers \
  tests/{engine,property,feed,tracker}_test
meson test -C build-asan --no-rebuild --print-errorlogs engine property feed tracker

# Every run tries the same inputs, so nothing that depends on an address or the time may guide it.
# The threads of a journal would, so `resume` runs only its seeds.
printf '%s -runs=%s -seed=1 -use_cmp=0 -use_memmem=0\n' ancestry 500 checkpoint 200 csv 500 \
  frames 100 journal 40 json 500 exchange 100 requests 500 resume 0 sql 150 |
  xargs -P "$(nproc)" -L 1 tests/fuzz/one.sh build-asan

# This also shows that the library builds without its optional parts.
tests/support/sanitizers/configure.sh build-tsan 0 thread \
  -Dcommand=false -Dsql=false -Dzeromq=disabled -Dio_uring=disabled
ninja -j "$(nproc)" -C build-tsan tests/{edge,tracker}_test
meson test -C build-tsan --no-rebuild --print-errorlogs edge tracker
