# Reviews the plan that HCP Terraform makes of a pull request, for one workspace that is connected to the repository.
# Copy it to .github/workflows once for each workspace, add the secret, and point the last two steps at your copy of steadyplan.
name: review prod
on:
  pull_request:
    branches: [main] # The workspace's branch.
    paths: # The paths that start a run in the workspace, since without a run there is no plan to wait for.
      - envs/prod/**
      - modules/**
permissions:
  contents: read
env:
  WORKSPACE: prod
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }} # HCP Terraform plans the head, not the test merge.
          fetch-depth: 0
      - id: fetch
        uses: YOUR-ORG/steadyplan/deploy/hcp-terraform@main
        with:
          organization: YOUR-HCP-ORGANIZATION
          workspace: ${{ env.WORKSPACE }}
          token: ${{ secrets.HCP_TERRAFORM_TOKEN }}
      - uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          mode: check # Leave this out to hand the plan to the App.
          root: ${{ steps.fetch.outputs.root }}
          plan-json: ${{ steps.fetch.outputs.plan-json }}
          label: ${{ env.WORKSPACE }}
          base: ${{ github.event.pull_request.base.sha }}
