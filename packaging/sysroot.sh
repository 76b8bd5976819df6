#!/usr/bin/env bash
# Unpacks another architecture's Debian packages into FOLDER, without their dependencies. It needs
# no root, and leaves the machine's own package lists alone.
#
#   sysroot.sh FOLDER ARCHITECTURE PACKAGE...
set -euo pipefail
folder=$(realpath -m "$1") architecture=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir lists
apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
  -o "Dir::State::Lists=$scratch/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$scratch"
  -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" download "$@"
mkdir -p "$folder"
for package in ./*.deb; do dpkg-deb --extract "$package" "$folder"; done
