#!/usr/bin/env bash
# usage: configure.sh FOLDER OPTIMIZATION SANITIZERS [MESON OPTION...]
# Sets up a Clang build with those sanitizers, in which every finding ends the program.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$(realpath -m "$1")
export CC=clang-22 CXX=clang++-22

flags=("-fsanitize=$3" -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
[[ $3 != *fuzzer* ]] || flags+=("-fsanitize-coverage-ignorelist=$here/uncovered.txt")
# A precompiled header fits only sources with the same flags, so all get those that any would.
cpp_flags=("${flags[@]}" -std=c++20 -fPIC -pthread -D_FILE_OFFSET_BITS=64 -D_GLIBCXX_ASSERTIONS
  -Wno-deprecated-declarations)
if [ "$2" = 0 ]; then
  # Such a build runs the tests too, so it gives a fuzzer only what is cheap and repeatable.
  [[ $3 != *fuzzer* ]] || cpp_flags+=("-fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth")
  mkdir -p "$folder"
  $CXX "${cpp_flags[@]}" -fpch-instantiate-templates "$here/common.hpp" -o "$folder/common.pch"
  cpp_flags+=(-include-pch "$folder/common.pch")
fi

[ ! -f "$folder/build.ninja" ] || exit 0
meson setup "$folder" "$here/../../.." -Doptimization="$2" -Db_lundef=false \
  -Dc_args="${flags[*]@Q}" -Dc_link_args="-fsanitize=$3" \
  -Dcpp_args="${cpp_flags[*]@Q}" -Dcpp_link_args="-fsanitize=$3" "${@:4}" >/dev/null || {
  grep ERROR "$folder/meson-logs/meson-log.txt" >&2
  exit 1
}
