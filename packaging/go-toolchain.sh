#!/bin/sh
# Prints a directory for PATH whose go can build the binding. If the go on PATH is too old, as
# Debian 12's golang-go is, it fetches a newer one as a module, checked like any other.
set -eu
version=1.26.8

cd / # away from a go.mod that an old go cannot read
if go list -f '{{context.ReleaseTags}}' runtime | grep -qw 'go1\.24'; then
  echo "$(go env GOROOT)/bin"
  exit
fi

module=golang.org/toolchain@v0.0.1-go$version.$(go env GOHOSTOS)-$(go env GOHOSTARCH)
root=$(go env GOMODCACHE)/$module
go mod download -modcacherw "$module"
# A module can carry neither file modes nor other modules' go.mod files.
chmod -R a+x "$root/bin" "$root/pkg/tool"
find "$root" -name _go.mod | while read -r file; do cp -f "$file" "${file%_go.mod}go.mod"; done
echo "$root/bin"
