#!/usr/bin/env bash
# The Action's one step. The plan's JSON goes through a pipe, so that its secrets are never written down again.
set -euo pipefail

fail() {
  echo "::error title=steadyplan::$1"
  exit 1
}

[[ "$INPUT_MODE" == upload || "$INPUT_MODE" == check ]] || fail "mode must be upload or check."
[[ -d "$INPUT_ROOT" ]] || fail "root is not a folder of the repository."

steadyplan=$INPUT_BINARY
if [[ -z "$steadyplan" ]]; then
  steadyplan="$RUNNER_TEMP/steadyplan"
  (cd "$GITHUB_ACTION_PATH/../.." && CGO_ENABLED=0 go build -o "$steadyplan" ./cmd/steadyplan)
fi

folder=$(mktemp -d "$RUNNER_TEMP/steadyplan-XXXXXX")
pack=("$steadyplan" pack --root "$INPUT_ROOT" --name "$INPUT_LABEL")
while IFS= read -r file; do
  [[ -z "$file" ]] || pack+=(--var-file "$file")
done <<<"$INPUT_VAR_FILES"

root=$(cd "$INPUT_ROOT" && pwd)
if [[ -f "$root/$INPUT_PLAN" ]]; then
  (cd "$root" && "$INPUT_TOOL" show -json "$root/$INPUT_PLAN") | "${pack[@]}" --out "$folder/plan.json" -
  # A plan that failed late is saved too, but only its log says why.
  if [[ -f "$root/$INPUT_LOG" ]] && grep -qE '"errored": ?true' "$folder/plan.json"; then
    "${pack[@]}" --out "$folder/log.json" "$root/$INPUT_LOG" || echo "The log was left out; the saved plan still counts as failed."
  fi
elif [[ -f "$root/$INPUT_LOG" ]]; then
  "${pack[@]}" --out "$folder/log.json" "$root/$INPUT_LOG"
else
  fail "Found neither the saved plan nor its log. Plan with -out=tfplan, and pipe the output through tee plan.log."
fi

if [[ "$INPUT_MODE" == check ]]; then
  check=("$steadyplan" check --format github)
  if git rev-parse --verify --quiet --end-of-options "$INPUT_BASE^{commit}" >/dev/null; then
    check+=(--base "$INPUT_BASE")
  else
    echo "::notice title=steadyplan::The base commit is not in the checkout, so the rules about module inputs are quiet. Set fetch-depth: 2."
  fi
  exec "${check[@]}" "$folder"
fi

# An artifact's name cannot hold a slash; the checksum keeps a/b apart from a-b.
checksum=$(printf '%s\n%s' "$INPUT_ROOT" "$INPUT_LABEL" | cksum | cut -d' ' -f1)
name=$(printf 'tfplan-%s-%s-%s' "$INPUT_ROOT" "$INPUT_LABEL" "$checksum" | tr -cs 'A-Za-z0-9_' '-')
printf 'artifact=%s\nfolder=%s\n' "$name" "$folder" >>"$GITHUB_OUTPUT"
