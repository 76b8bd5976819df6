#!/bin/sh
# Checks that an empty project outside the checkout can depend on a local git URL, as docs/go.md
# describes, and run the blackout query. The library must be installed where pkg-config finds it.
set -eu
checkout=$(cd "$(dirname "$0")/../../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_CONFIG_GLOBAL="$scratch/gitconfig" GOMODCACHE="$scratch/modules" GOFLAGS=-modcacherw

# A repository of the files as they are now, whether or not they are committed.
mkdir -p "$scratch/headwater/bindings" "$scratch/project"
cd "$scratch/headwater"
cp -R "$checkout/bindings/go" bindings/
git init -q -b main
git add .
git -c user.name=test -c user.email=test@headwater.example commit -q -m 'The Go binding'

cd "$scratch/project"
cp "$checkout/bindings/go/internal/cmd/interop/main.go" "$checkout/tests/system/interop/query.sql" \
  "$checkout/tests/system/interop/readings.csv" .
go mod init project

repository=file://$scratch/headwater
git config --global url."$repository".insteadOf https://headwater.example/source
export GOPRIVATE=headwater.example
go mod edit -replace headwater.example/headwater=headwater.example/source.git/bindings/go@main
go mod tidy

go build -o blackouts
./blackouts write journal
./blackouts read journal >graph
test "$(awk '$1 == "result" { printf "%s has %d inputs; ", $2, NF - 3 }' graph)" = \
  'blackouts:1 has 27 inputs; blackouts:2 has 24 inputs; '
echo 'An outside Go project found both blackouts.'
