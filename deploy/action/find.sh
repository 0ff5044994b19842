#!/usr/bin/env bash
# Says where this job keeps steadyplan, under which key it is cached, and whether it is there already.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)

# A branch moves and the Action's copy has no commit, so the key comes from the files themselves.
source_hash=$(cd ../.. && find . \( -name .git -o -name testdata \) -prune -o -type f ! -name '*_test.go' -print0 |
  LC_ALL=C sort -z | xargs -0 "${sha256[@]}" | "${sha256[@]}")
key="steadyplan-$RUNNER_OS-$RUNNER_ARCH-${source_hash:0:32}"

folder="$RUNNER_TEMP/$key"
binary="$folder/steadyplan"
[[ "$RUNNER_OS" != Windows ]] || binary+=.exe
mkdir -p "$folder"

found=false
if [[ -f "$binary" ]] || bash download.sh "$binary"; then
  found=true
fi
printf 'key=%s\nfolder=%s\nbinary=%s\nfound=%s\n' "$key" "$folder" "$binary" "$found" >>"$GITHUB_OUTPUT"
