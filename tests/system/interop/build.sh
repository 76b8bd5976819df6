#!/bin/sh
# build.sh c|rust|go interop|push_bench OUTPUT
# Builds one language's form of a tool, against the library that pkg-config finds.
set -eu
language=$1 tool=$2 output=$(realpath -m "$3")
cd "$(dirname "$0")/../../.."
case $tool in
  interop) source=tests/system/interop/interop.c profile=dev ;;
  push_bench) source=tests/bench/push_bench.c profile=release ;;
esac

case $language in
  c)
    flags=$(pkg-config --cflags --libs headwater)
    # shellcheck disable=SC2086 # the flags are several words
    cc -O2 "$source" -o "$output" $flags
    ;;
  go) go build -C bindings/go -o "$output" "./internal/cmd/$tool" ;;
  rust)
    artifacts=$(cargo build --quiet --manifest-path bindings/rust/headwater-tools/Cargo.toml \
      --profile "$profile" --bin "$tool" --message-format json-render-diagnostics)
    cp "$(printf %s "$artifacts" | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')" "$output"
    ;;
  *) echo "build.sh: unknown language $language" >&2 && exit 2 ;;
esac
