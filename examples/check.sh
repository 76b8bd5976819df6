#!/bin/sh
# Runs an example, and compares what it prints with a file. A subscriber is given a producer.
#
#   check.sh EXPECTED PROGRAM [PRODUCER]
set -eu
scratch=$(mktemp -d)
producer=
trap 'rm -rf "$scratch"; [ -z "$producer" ] || kill "$producer"' EXIT

if [ $# -eq 2 ]; then
  "$2" >"$scratch/printed"
else
  "$3" "ipc://$scratch/feed" >/dev/null &
  producer=$!
  "$2" "ipc://$scratch/feed" >"$scratch/printed"
  wait "$producer"
  producer=
fi
diff -u "$1" "$scratch/printed"
