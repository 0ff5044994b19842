# For the file that Atlantis's --repo-config names. steadyplan must be on the server's PATH.
repos:
  - id: /.*/
    workflow: steadyplan
workflows:
  steadyplan:
    plan:
      steps:
        - init
        - plan
        - show
        - run: |
            # Only --checkout-strategy=merge clones the base branch.
            base=$(git rev-parse --verify --quiet "refs/remotes/origin/$BASE_BRANCH_NAME")
            set -- --root "$REPO_REL_DIR" --base "$base"
            # Atlantis gives this file to the plan by itself.
            [ ! -f "env/$WORKSPACE.tfvars" ] || set -- "$@" --var-file "env/$WORKSPACE.tfvars"
            # Without its file, a plan that did not pass cannot be applied.
            steadyplan check "$@" "$SHOWFILE" || { rm -f "$PLANFILE"; exit 1; }
