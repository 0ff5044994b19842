#!/usr/bin/env bash
# Packs one plan, then checks it or names it for upload. The plan's JSON goes through a pipe, so that its secrets are
# never written down again. For modules there is no plan.
set -euo pipefail

# Its text is a workflow command, so it never holds an input.
fail() {
  echo "::error title=steadyplan::$1"
  exit 1
}

# Whoever calls this script without the Action may not know the later inputs.
: "${INPUT_PLAN_JSON:=}" "${INPUT_PRIVATE_MODULES:=false}"

[[ "$INPUT_MODE" =~ ^(upload|check|modules)$ ]] || fail "mode must be upload, check, modules or install."
[[ "$INPUT_PRIVATE_MODULES" == true || "$INPUT_PRIVATE_MODULES" == false ]] || fail "private-modules must be true or false."
[[ -d "$INPUT_ROOT" ]] || fail "root is not a folder of the repository."
root=$(cd -- "$INPUT_ROOT" && pwd)

var_files=()
while IFS= read -r file; do
  [[ -z "$file" ]] || var_files+=("$file")
done <<<"${INPUT_VAR_FILES//$'\r'/}"

from_root() {
  case $1 in
  /* | ?:*) printf '%s\n' "$1" ;;
  *) printf '%s\n' "$root/$1" ;;
  esac
}

# For an artifact's name, so without the folders that differ from runner to runner.
var_file_names() {
  local file names=
  for file in ${var_files[@]+"${var_files[@]}"}; do
    file=${file#"$root"/}
    file=${file#"$PWD"/}
    file=${file#"$RUNNER_TEMP"/}
    names+=${names:+ + }${file#./}
  done
  printf '%s\n' "$names"
}

# A second upload under one name replaces the first, unreviewed. So the checksum covers all that can tell two plans of
# a root apart, and keeps a/b apart from a-b, since a name cannot hold a slash.
artifact_name() {
  local workspace facts=("$INPUT_ROOT" "$INPUT_LABEL")
  workspace=${TF_WORKSPACE:-$(cat "$(from_root "${TF_DATA_DIR:-.terraform}")/environment" 2>/dev/null || true)}
  [[ "${workspace:-default}" == default ]] || facts+=("workspace $workspace")
  [[ "$INPUT_PLAN" == tfplan ]] || facts+=("plan $INPUT_PLAN")
  [[ -z "$INPUT_PLAN_JSON" ]] || facts+=("json ${INPUT_PLAN_JSON#"$RUNNER_TEMP"/}")
  [[ ${#var_files[@]} == 0 ]] || facts+=("var-files $(var_file_names)")
  local IFS=$'\n' words="tfplan-$INPUT_ROOT-${INPUT_LABEL:-$(var_file_names)}"
  printf '%s-%s' "${words:0:200}" "$(printf '%s' "${facts[*]}" | cksum | cut -d' ' -f1)" | LC_ALL=C tr -cs 'A-Za-z0-9_' '-'
}

# setup-terraform and setup-opentofu rename the program to NAME-bin, and put a wrapper in its place that copies all
# that it prints into the step's outputs. PATH leads past it, for Terragrunt too.
bypass_wrappers() {
  local name wrapper suffix real
  real=$(mktemp -d "$RUNNER_TEMP/steadyplan-tools-XXXXXX")
  for name in terraform tofu; do
    wrapper=$(command -v "$name") || continue
    for suffix in "" .exe; do
      [[ ! -f "$wrapper-bin$suffix" ]] || ln -sf "$wrapper-bin$suffix" "$real/$name$suffix"
    done
  done
  PATH="$(cd "$real" && pwd):$PATH"
}

# A wrapper that is called by its full path has nowhere to write, and a question about a variable gets no answer.
pack_shown() {
  (cd "$root" && GITHUB_OUTPUT=/dev/null "$INPUT_TOOL" show -json "$@" "$root/$INPUT_PLAN" </dev/null) |
    "${pack[@]}" --out "$folder/plan.json" -
}

# show needs the var files when a module's source or the plan's key is a variable, but older versions refuse the flag.
pack_saved_plan() {
  local file messages flags=()
  if [[ ${#var_files[@]} == 0 ]]; then
    pack_shown
  elif messages=$(pack_shown 2>&1); then
    [[ -z "$messages" ]] || printf '%s\n' "$messages" >&2
  else
    for file in "${var_files[@]}"; do
      flags+=("-var-file=$(from_root "$file")") # Terragrunt runs the tool in another folder.
    done
    pack_shown "${flags[@]}" || {
      printf 'Without the var files:\n%s\n' "$messages" >&2
      return 1
    }
  fi
}

steadyplan=$INPUT_BINARY
if [[ -z "$steadyplan" ]]; then
  steadyplan="$RUNNER_TEMP/steadyplan"
  bash "$GITHUB_ACTION_PATH/build.sh" "$steadyplan"
fi

has_base() {
  git rev-parse --verify --quiet --end-of-options "$INPUT_BASE^{commit}" >/dev/null
}

if [[ "$INPUT_MODE" == modules ]]; then
  has_base || fail "The base commit is not in the checkout, so there is nothing to compare with. Set fetch-depth: 2."
  exec "$steadyplan" check --format github --base "$INPUT_BASE"
fi

folder=$(mktemp -d "$RUNNER_TEMP/steadyplan-XXXXXX")
pack=("$steadyplan" pack --root "$INPUT_ROOT" --name "$INPUT_LABEL")
for file in ${var_files[@]+"${var_files[@]}"}; do
  pack+=(--var-file "$file")
done
if [[ "$INPUT_PRIVATE_MODULES" == true ]]; then
  # The binary input may name a steadyplan that is older than the flag.
  if [[ "$("$steadyplan" pack --help)" == *--private-modules* ]]; then
    pack+=(--private-modules)
  else
    echo "::notice title=steadyplan::This steadyplan is too old to pack private modules. Update the one that the binary input names."
  fi
fi

if [[ -n "$INPUT_PLAN_JSON" ]]; then
  "${pack[@]}" --out "$folder/plan.json" "$(from_root "$INPUT_PLAN_JSON")"
elif [[ -f "$root/$INPUT_PLAN" ]]; then
  bypass_wrappers
  pack_saved_plan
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
  if has_base; then
    check+=(--base "$INPUT_BASE")
  else
    echo "::notice title=steadyplan::The base commit is not in the checkout, so the rules about module inputs are quiet. Set fetch-depth: 2."
  fi
  exec "${check[@]}" "$folder"
fi

printf 'artifact=%s\nfolder=%s\n' "$(artifact_name)" "$folder" >>"$GITHUB_OUTPUT"
