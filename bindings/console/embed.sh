#!/bin/sh
# Usage: embed.sh CONSTANT PAGE DEPFILE HEADER
# Writes a C++ header that holds the page. A line `@include FILE` stands for that file, whose path
# starts from this folder.
set -eu
constant=$1
page=$2
here=$(dirname "$0")

echo "$4: $(sed -n "s|^ *@include |$here/|p" "$page" | tr '\n' ' ')" >"$3"
{
  printf '#pragma once\n\ninline constexpr char %s[] = R"page(' "$constant"
  while IFS= read -r line; do
    case $line in
      *'@include '*) cat "$here/${line#*@include }" ;;
      *) printf '%s\n' "$line" ;;
    esac
  done <"$page"
  printf ')page";\n'
} >"$4"
