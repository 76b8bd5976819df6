#!/bin/sh
# Makes the static library: one object in which only headwater_* is global, so that neither our
# internals nor PostgreSQL's thousands of symbols can clash with a program's own.
#   bundle.sh OUTPUT NM OBJCOPY AR LINK_COMMAND...
set -eu
output=$1 nm=$2 objcopy=$3 ar=$4
shift 4
"$@" -r -nostdlib -Wl,--force-group-allocation -o "$output.o"
# GNU's "unique" symbols can be made local only by way of being weak.
"$nm" "$output.o" | awk '$2 == "u" { print $3 }' >"$output.unique"
[ ! -s "$output.unique" ] || "$objcopy" --weaken-symbols="$output.unique" "$output.o"
"$objcopy" --wildcard --keep-global-symbol='headwater_*' "$output.o"
rm -f "$output"
"$ar" rcsD "$output" "$output.o"
rm "$output.o" "$output.unique"
