#!/usr/bin/env bash
# build.sh FILE builds steadyplan without the server, and without the debug data that takes long to make.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# The job may have set Go up for a program of its own.
unset GOOS GOARCH
CGO_ENABLED=0 GOWORK=off go build -tags noserver -buildvcs=false -gcflags=all=-dwarf=false -ldflags='-s -w' -o "$1" ./cmd/steadyplan
