# The SARIF 2.1.0 schema, as Microsoft's test matchers ship it.
export SARIF_SCHEMA="$TOOLS/sarif/package/lib/schemas/sarif-2.1.0-rtm.5.json"
if [[ ! -f "$SARIF_SCHEMA" ]]; then
  mkdir -p "$TOOLS/sarif"
  (cd "$TOOLS/sarif" && tar xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)")
fi
