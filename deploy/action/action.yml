name: steadyplan
description: Pack a Terraform plan and upload it for the steadyplan App, or check it in place.
inputs:
  mode:
    description: "`upload` hands the packed plan to the App; `check` reviews it here, and no plan leaves the runner."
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
  label:
    description: Tells apart the plans of one root, such as its workspaces.
    default: ""
  var-files:
    description: The `-var-file` arguments, one a line, relative to the root.
    default: ""
  base:
    description: "In `check` mode, the commit to compare with. The first parent of a pull request's test merge needs `fetch-depth: 2`."
    default: HEAD^1
  retention-days:
    description: How long the App can read the plan again.
    default: "7"
  binary:
    description: A steadyplan that is already installed. By default it is built from the Action's own source.
    default: ""
runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version: "1.26.x"
        check-latest: true
        cache: false
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_TOOL: ${{ inputs.tool }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_VAR_FILES: ${{ inputs.var-files }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BINARY: ${{ inputs.binary }}
    - if: ${{ !cancelled() && steps.run.outputs.artifact != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.folder }}
        retention-days: ${{ inputs.retention-days }}
        if-no-files-found: error
        overwrite: true
