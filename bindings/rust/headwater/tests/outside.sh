#!/bin/sh
# Runs the blackout query in an empty project that depends on this repository's last commit, as
# docs/rust.md describes. It links the library that pkg-config finds, unless told to hide that and
# let cargo build one.
#
#   outside.sh [--from-checkout]
set -eu
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
case ${1-} in
  "") pkg-config --print-errors --exists headwater; shared=1 ;;
  --from-checkout) unset PKG_CONFIG_PATH LD_LIBRARY_PATH && shared=0 ;;
  *) echo "usage: outside.sh [--from-checkout]" >&2 && exit 2 ;;
esac
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CARGO_TARGET_DIR

cargo new --quiet --vcs none "$scratch/meters"
cd "$scratch/meters"
repository=file://$root
if ! cargo add headwater --git "$repository" --quiet 2>said; then
  # Debian 12's cargo-web was built for a later libgit2 than it runs with.
  grep -q 'invalid version 0 on git_proxy_options' said || { cat said >&2 && exit 1; }
  echo 'outside.sh: this cargo can take no git dependency, so only a path is tested' >&2
  git clone "$repository" ../headwater --quiet
  cargo add headwater --path ../headwater/bindings/rust/headwater --quiet
fi
cp "$root/examples/rust/pipeline.rs" src/main.rs
cargo run --quiet | tee printed
grep -qx 'blackouts:1: 8 meters used nothing all day, as 192 readings show' printed

if [ "$(ldd target/debug/meters | grep -c libheadwater)" != "$shared" ]; then
  echo "outside.sh: the program was linked with the wrong library" >&2
  exit 1
fi
