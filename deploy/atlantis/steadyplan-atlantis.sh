#!/bin/sh
# Checks the plan that Atlantis just made. It is a file, since Atlantis quotes a failed step's command twice in its
# comment, above the findings. Arguments go to steadyplan check.

# Atlantis gives this file to the plan by itself, after the plan's other arguments.
[ ! -f "env/$WORKSPACE.tfvars" ] || set -- "$@" --var-file "env/$WORKSPACE.tfvars"

# Only --checkout-strategy=merge clones the base branch.
base=$(git rev-parse --verify --quiet "refs/remotes/origin/$BASE_BRANCH_NAME")

if ! steadyplan check --root "$REPO_REL_DIR" --base "$base" "$@" "$SHOWFILE"; then
  # Without its file, a plan that did not pass cannot be applied.
  rm -f "$PLANFILE"
  exit 1
fi
