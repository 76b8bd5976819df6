#!/usr/bin/env bash
# usage: configure.sh FOLDER OPTIMIZATION SANITIZERS [MESON OPTION...]
# Sets up a Clang build with those sanitizers, in which every finding ends the program.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$(realpath -m "$1")
export CC=clang-22 CXX=clang++-22

flags=("-fsanitize=$3" -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
[[ $3 != *fuzzer* ]] || flags+=("-fsanitize-coverage-ignorelist=$here/uncovered.txt")
cpp_flags=("${flags[@]}" -D_GLIBCXX_ASSERTIONS -Wno-deprecated-declarations
  -fpch-instantiate-templates)
if [[ $2 = 0 && $3 = *fuzzer* ]]; then
  # Such a build runs the tests too, so it gives a fuzzer only what is cheap and repeatable.
  cpp_flags+=("-fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth")
fi

[ ! -f "$folder/build.ninja" ] || exit 0
meson setup "$folder" "$here/../../.." -Doptimization="$2" -Db_lundef=false \
  -Dc_args="${flags[*]@Q}" -Dc_link_args="-fsanitize=$3" \
  -Dcpp_args="${cpp_flags[*]@Q}" -Dcpp_link_args="-fsanitize=$3" "${@:4}" >/dev/null || {
  grep ERROR "$folder/meson-logs/meson-log.txt" >&2
  exit 1
}
