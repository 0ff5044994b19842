#!/usr/bin/env bash
# Waits for a commit's speculative plan in one workspace, and saves its JSON, or its log if it failed.
set -euo pipefail
umask 077

# Its text is a workflow command, so it never holds an input or an answer.
fail() {
  echo "::error title=steadyplan::$1"
  exit 1
}

[[ -n "$INPUT_TOKEN" ]] || fail "token is empty. Pull requests from forks and from Dependabot do not get the repository's secrets."
[[ "$INPUT_ORGANIZATION/$INPUT_WORKSPACE" =~ ^[A-Za-z0-9_-]+/[A-Za-z0-9_-]+$ ]] ||
  fail "organization and workspace must be names of letters, digits, - and _."
[[ "$INPUT_COMMIT" =~ ^[0-9a-f]{40,64}$ ]] || fail "commit must be a full SHA. Only a pull_request event gives one by default."
[[ "$INPUT_WAIT_MINUTES" =~ ^[0-9]+$ ]] || fail "wait-minutes must be a whole number."

get() { curl --fail --silent --show-error --location --globoff --retry 5 --connect-timeout 10 --max-time 300 "$@"; }

# The token stays off the command line, and curl does not hand it to the host that it is redirected to.
api() { get --header @- "${@:2}" "${INPUT_ADDRESS%/}/api/v2/$1" <<<"Authorization: Bearer $INPUT_TOKEN"; }

# A user may list runs only 30 times a minute, in all jobs together.
pause_or_fail() {
  ((SECONDS < 10#$INPUT_WAIT_MINUTES * 60)) || fail "$1"
  sleep 15
}

workspace=$(api "organizations/$INPUT_ORGANIZATION/workspaces/$INPUT_WORKSPACE") ||
  fail "The workspace could not be read. Check its name, the organization and the token."
root=$(jq -r '.data.attributes."working-directory" // "" | ltrimstr("/") | rtrimstr("/")' <<<"$workspace")
[[ "$root" != *[[:cntrl:]]* ]] || fail "The workspace's working directory is not a path."
runs="workspaces/$(jq -r '.data.id | @uri' <<<"$workspace")/runs?filter%5Boperation%5D=plan_only&search%5Bcommit%5D=$INPUT_COMMIT"

while true; do
  id=$(api "$runs" | jq -r '.data | max_by(.attributes."created-at") | .id // "" | @uri') || fail "The workspace's runs could not be listed."
  [[ -z "$id" ]] || break
  pause_or_fail "No speculative plan of this commit started. The workflow's paths must match the workspace's version control settings."
done

included() { jq -r --arg type "$1" --arg name "$2" '.included[]? | select(.type == $type) | .attributes[$name]' <<<"$run"; }

file="$RUNNER_TEMP/hcp-$INPUT_ORGANIZATION.$INPUT_WORKSPACE.json"
while true; do
  run=$(api "runs/$id?include=plan,configuration_version.ingress_attributes") || fail "The run could not be read."
  # The search is the server's, and the plan of another commit must not pass for this one.
  [[ "$(included ingress-attributes commit-sha)" == "$INPUT_COMMIT" ]] || fail "The run that was found is of another commit."
  case "$(included plans status) in $(jq -r .data.attributes.status <<<"$run")" in
  "finished in "*)
    status=$(api "runs/$id/plan/json-output" --output "$file" --write-out '%{http_code}') ||
      fail "The plan's JSON could not be read. The token needs admin access to the workspace, and cannot be an organization's."
    [[ "$status" == 204 ]] || break
    ;;
  "errored in "*)
    # The link needs no token. The log comes between two control characters.
    get --url "$(included plans log-read-url)" | tr -d '\002\003' >"$file" || fail "The plan failed, and its log could not be read."
    break
    ;;
  canceled* | unreachable* | *" in errored" | *" in discarded" | *canceled)
    fail "The run ended without a plan. Start it again in HCP Terraform, then re-run this job."
    ;;
  esac
  pause_or_fail "The plan did not end in time. Re-run this job, or raise wait-minutes."
done
printf 'plan-json=%s\nroot=%s\n' "$file" "${root:-.}" >>"$GITHUB_OUTPUT"
