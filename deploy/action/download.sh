#!/usr/bin/env bash
# download.sh FILE writes the binary that the Action's repository released for the Action's ref, or else fails.
set -euo pipefail

give_up() {
  echo "$1 steadyplan comes from the cache, or is built."
  exit 1
}

# Both go into URLs. A commit has no release, and whoever pins one wants that very source.
[[ "$ACTION_REPOSITORY" =~ ^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$ && "$ACTION_REF" =~ ^v?[0-9]+\.[A-Za-z0-9_.+-]+$ ]] ||
  give_up "The Action is not used at a version's tag."

# These are the names that .goreleaser.yaml gives.
case $RUNNER_ARCH in
X64) arch=amd64 ;;
ARM64) arch=arm64 ;;
*) give_up "Releases have no binary for this processor." ;;
esac
case $RUNNER_OS in
Linux) platform=linux_$arch.tar.gz ;;
macOS) platform=darwin_$arch.tar.gz ;;
Windows) platform=windows_$arch.zip ;;
*) give_up "Releases have no binary for this system." ;;
esac
archive=steadyplan_${ACTION_REF#v}_$platform

scratch=$(mktemp -d "$RUNNER_TEMP/steadyplan-download-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

get() { curl --fail --silent --show-error --location --retry 2 --connect-timeout 10 --max-time 120 "$@"; }

# The token stays off the command line, and curl does not hand it to the host that it is redirected to.
get_from_api() { get --header @- "$@" <<<"Authorization: Bearer $INPUT_TOKEN"; }

# A public release needs no API, whose hourly limit a large matrix would use up.
get_asset() {
  local id releases="$GITHUB_API_URL/repos/$ACTION_REPOSITORY/releases"
  if [[ -z "$INPUT_TOKEN" ]]; then
    get --output "$1" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$1"
  else
    { [[ -f release.json ]] || get_from_api --output release.json "$releases/tags/$ACTION_REF"; } &&
      id=$(jq --exit-status --arg name "$1" '.assets[] | select(.name == $name) | .id' release.json) &&
      get_from_api --header 'Accept: application/octet-stream' --output "$1" "$releases/assets/$id"
  fi
}

if ! get_asset checksums.txt || ! get_asset "$archive"; then
  give_up "No release of this tag could be read; that of a private repository needs the token input."
fi

listed=$(awk -v name="$archive" '$2 == name { print $1 }' checksums.txt)
actual=$(sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive")
[[ "$listed" == "${actual%% *}" ]] || give_up "::warning title=steadyplan::The released archive does not match its checksum, and is not used."

if [[ "$archive" == *.zip ]]; then
  unzip -q "$archive" steadyplan.exe
  mv steadyplan.exe "$1"
else
  tar -xzf "$archive" steadyplan
  mv steadyplan "$1"
fi
echo "Using $archive, which matches its checksum."
