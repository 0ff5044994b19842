# Debian's Chromium and its WebDriver, for the test of steadyplan setup. Debian keeps only its newest version.
if ! command -v chromium >/dev/null || ! command -v chromedriver >/dev/null; then
	apt-get update -q
	DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends chromium chromium-driver
fi
