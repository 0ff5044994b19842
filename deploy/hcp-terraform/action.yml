name: Fetch a plan from HCP Terraform
description: Wait for the speculative plan that HCP Terraform makes of a pull request, and fetch it for steadyplan.
inputs:
  organization:
    description: The organization in HCP Terraform.
    required: true
  workspace:
    description: The name of a workspace that is connected to this repository.
    required: true
  token:
    description: A team or user token with admin access to the workspace, without which HCP Terraform gives no plan's JSON.
    required: true
  commit:
    description: The commit that was planned.
    default: ${{ github.event.pull_request.head.sha }}
  address:
    description: The address of HCP Terraform, or of Terraform Enterprise.
    default: https://app.terraform.io
  wait-minutes:
    description: How long to wait for the plan to start and end.
    default: "30"
outputs:
  plan-json:
    description: The file with the plan's JSON, or with its log if it failed. It holds secrets, so do not upload it.
    value: ${{ steps.fetch.outputs.plan-json }}
  root:
    description: The workspace's working directory.
    value: ${{ steps.fetch.outputs.root }}
runs:
  using: composite
  steps:
    - id: fetch
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/fetch.sh"
      env:
        INPUT_ORGANIZATION: ${{ inputs.organization }}
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_ADDRESS: ${{ inputs.address }}
        INPUT_WAIT_MINUTES: ${{ inputs.wait-minutes }}
