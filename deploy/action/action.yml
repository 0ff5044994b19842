name: steadyplan
description: Pack a Terraform plan and upload it for the steadyplan App, or check it in place.
inputs:
  mode:
    description: "`upload` hands the packed plan to the App; `check` reviews it here, and no plan leaves the runner; `modules` compares the changed modules with the base, and needs no plan; `install` only puts steadyplan on PATH."
    default: upload
  root:
    description: The root module's folder in the repository.
    default: "."
  tool:
    description: "`terraform`, `tofu` or `terragrunt`."
    default: terraform
  plan:
    description: The file that `plan -out` wrote, relative to the root.
    default: tfplan
  log:
    description: The plan's log, relative to the root. It is used when the plan failed.
    default: plan.log
  plan-json:
    description: The JSON of a plan that was made elsewhere, or its log if it failed, relative to the root. It takes the place of `plan` and `log`.
    default: ""
  label:
    description: Tells apart the plans of one root, such as its workspaces. By default it is the names of the var files.
    default: ""
  var-files:
    description: The `-var-file` arguments, one a line, relative to the root.
    default: ""
  private-modules:
    description: "`true` also packs the source of downloaded modules that are not from a public registry. It is the default in a private repository."
    default: ${{ github.event.repository.private }}
  base:
    description: "In `check` and `modules` mode, the commit to compare with. The first parent of a pull request's test merge needs `fetch-depth: 2`."
    default: HEAD^1
  retention-days:
    description: How long the App can read the plan again.
    default: "7"
  binary:
    description: A steadyplan that is already installed. By default it is the release of the Action's tag, or else is built from the Action's source and cached.
    default: ""
  token:
    description: A token that can read the contents of the Action's repository, to download its release where that is not public.
    default: ""
runs:
  using: composite
  steps:
    - id: find
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/find.sh"
      env:
        # In a composite action these two are right only under env.
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_TOKEN: ${{ inputs.token }}
    - id: cache
      if: steps.find.outputs.found == 'false'
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.folder }}
    - if: steps.find.outputs.found == 'false' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/../../go.mod
        cache: false
    - id: build
      if: steps.find.outputs.found == 'false' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/build.sh" "$BINARY"
      env:
        BINARY: ${{ steps.find.outputs.binary }}
    # Saved at once, since actions/cache itself saves nothing from a job that fails, as one with a finding may.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.folder }}
    - if: inputs.mode == 'install' && inputs.binary == ''
      shell: bash
      run: echo "$FOLDER" >>"$GITHUB_PATH"
      env:
        FOLDER: ${{ steps.find.outputs.folder }}
    - id: run
      if: inputs.mode != 'install'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_TOOL: ${{ inputs.tool }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_PLAN_JSON: ${{ inputs.plan-json }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_VAR_FILES: ${{ inputs.var-files }}
        INPUT_PRIVATE_MODULES: ${{ inputs.private-modules }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BINARY: ${{ inputs.binary || steps.find.outputs.binary }}
    - if: ${{ !cancelled() && steps.run.outputs.artifact != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.folder }}
        retention-days: ${{ inputs.retention-days }}
        if-no-files-found: error
        overwrite: true
