# What the Actions' scripts download and unpack with, which GitHub's runners have.
if ! command -v curl >/dev/null || ! command -v jq >/dev/null || ! command -v unzip >/dev/null; then
	apt-get update -q
	DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends curl jq unzip
fi
