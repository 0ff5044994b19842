#!/bin/bash
# Records this case again: record.sh RECORDER, where "RECORDER record CASE" records any other case.
# It first publishes module/ at the address that the case's source line names, and takes it away afterwards.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
repository=/srv/git/steadyplan-readers.git

mkdir -p "$(dirname "$repository")"
mkdir "$repository"
trap 'rm -rf "$repository"' EXIT
git init --quiet --bare "$repository"
publish() { git --git-dir="$repository" --work-tree="$here/module" -c user.name=steadyplan -c user.email=steadyplan@example.com "$@"; }
publish add .
publish commit --quiet --message "Grant reading"
publish tag v1.0.0

"$@" record "$here"
