#!/usr/bin/env bash
# The library's tests and a short run of each fuzzer under ASan and UBSan, which share one build,
# and the tests of all that has threads under TSan. The builds are unoptimised, which is quickest to make.
set -euo pipefail
cd "$(dirname "$0")/../../.."
export HEADWATER_PLANS=10 HEADWATER_TEST_CHAIN=200000 HEADWATER_KILLS=2 HEADWATER_MUTATIONS=100
export UBSAN_OPTIONS=print_stacktrace=1
# The libraries of ZeroMQ and the buses synchronise in ways that TSan cannot see.
export TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1"
TSAN_OPTIONS+=" suppressions=$PWD/tests/support/sanitizers/tsan_suppressions.txt"

tests/support/sanitizers/configure.sh build-asan 0 address,undefined,fuzzer-no-link
ninja -j "$(nproc)" -C build-asan fuzzers \
  tests/{engine,property,questions,feed,tracker}_test
meson test -C build-asan --no-rebuild --print-errorlogs engine property feed tracker
build-asan/tests/questions_test --gtest_filter='RandomReplays.*'

# Every run tries the same inputs, so nothing that depends on an address or the time may guide it.
# The threads of a journal would, so `resume` runs only its seeds.
printf '%s -runs=%s -seed=1 -use_cmp=0 -use_memmem=0\n' ancestry 500 checkpoint 200 csv 500 \
  frames 100 journal 40 json 500 exchange 100 requests 500 resume 0 sql 150 \
  flink_results 500 tracker_checkpoint 500 |
  xargs -P "$(nproc)" -L 1 tests/fuzz/one.sh build-asan

# The tracker, the feed, the journal, the readers of files, and each bus's client.
tests/support/sanitizers/configure.sh build-tsan 0 thread
ninja -j "$(nproc)" -C build-tsan bindings/cli/headwater tests/{cli,feed,tracker}_test
# The library must also build without its optional parts. It does so on the core that is left free.
tests/support/sanitizers/configure.sh build-small 0 undefined \
  -Dcommand=false -Dsql=false -Dzeromq=disabled -Dio_uring=disabled
nice ninja -j 1 -C build-small tests/edge_test &
small=$!
meson test -C build-tsan --no-rebuild --print-errorlogs cli feed tracker
cc -shared -fPIC tests/support/sanitizers/c11_threads.c -o build-tsan/c11_threads.so
LD_PRELOAD=$PWD/build-tsan/c11_threads.so HEADWATER=build-tsan/bindings/cli/headwater \
  pytest-3 -q -p no:cacheprovider \
  tests/system/bus/test_rows.py::test_blackouts_from_each_bus_to_each \
  tests/system/bus/test_kafka.py::test_a_group_has_the_offsets_of_each_checkpoint \
  tests/system/bus/test_kafka.py::test_time_waits_for_a_partition_that_the_topic_gains \
  tests/system/bus/test_avro.py::test_a_registry_that_is_away_is_waited_for \
  tests/system/restart/test_resume.py::test_threads_may_change_on_resuming
wait "$small"
meson test -C build-small --no-rebuild --print-errorlogs edge
