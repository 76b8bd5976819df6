#!/usr/bin/env bash
# usage, at the root: tidy.sh FILE...
# Runs clang-tidy with the flags in build/. Parsing library headers would take most of its time,
# and it cannot read GCC's precompiled ones, so Clang precompiles them again.
set -euo pipefail

# A precompiled header fits only sources with the same flags, so these override each source's own.
flags=(-std=c++20 -O0 -fPIC -pthread -fvisibility=default -fvisibility-inlines-hidden
  -D_FILE_OFFSET_BITS=64 -DGTEST_HAS_PTHREAD=1 -Wno-deprecated-declarations)
mkdir -p build/tidy
sed -E 's/ -fpch-deps//; s/ -include (command|forward|sql)\.hpp//' build/compile_commands.json \
  >build/tidy/compile_commands.json # without GCC's precompiled headers

precompile() {
  clang++-22 "${flags[@]}" -I. -fpch-instantiate-templates "$1" -o "build/tidy/$2.pch"
}

arguments_for() {
  local header=standard
  [[ $1 != *_test.cpp ]] || header=tests
  [[ $1 == *.c ]] || printf -- '--extra-arg=%s ' "${flags[@]}" -include-pch "tidy/$header.pch"
  echo "$1"
}

precompile runtime/pch/standard.hpp standard
precompile tests/support/precompiled.hpp tests
for file; do arguments_for "$file"; done | xargs -P "$(nproc)" -L 1 clang-tidy-22 -p build/tidy --quiet
