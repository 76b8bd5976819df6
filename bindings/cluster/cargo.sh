#!/bin/sh
# Builds the Rust half of headwater-cluster, and touches OUTPUT only if that has changed.
#   cargo.sh WORKSPACE TARGET_FOLDER OUTPUT
set -eu
cargo build --quiet --locked --release --package headwater-cluster \
  --manifest-path "$1/Cargo.toml" --target-dir "$2"
built=$2/release/libheadwater_cluster.a
cmp -s "$built" "$3" || cp "$built" "$3"
