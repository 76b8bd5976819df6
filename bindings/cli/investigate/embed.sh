#!/bin/sh
# Usage: embed.sh PAGE STYLE SCRIPT...
# Prints a C++ header that holds the page, with its style and scripts in place of their markers.
set -eu
page=$1
style=$2
shift 2

printf '#pragma once\n\ninline constexpr char kPageText[] = R"page('
while IFS= read -r line; do
  case $line in
    *'/* STYLE */'*) cat "$style" ;;
    *'/* SCRIPTS */'*) cat "$@" ;;
    *) printf '%s\n' "$line" ;;
  esac
done <"$page"
printf ')page";\n'
