# Plans the workspaces of one root module, each in its own job.
# Copy it to .github/workflows/plan.yml, add your cloud's credentials, and point the last step at your copy of steadyplan.
name: plan
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # One workspace's failure must not cancel the other plans.
      matrix:
        workspace: [dev, prod]
    env:
      TF_WORKSPACE: ${{ matrix.workspace }}
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Plan
        shell: bash # Sets pipefail, so that tee hides no failure.
        run: |
          # Plans of two pull requests meet on one state, so each waits for the lock.
          {
            terraform init -input=false -no-color -lock-timeout=10m &&
              terraform plan -input=false -no-color -lock-timeout=10m -out=tfplan
          } 2>&1 | tee plan.log
      - if: ${{ !cancelled() }} # A failed plan's log is reviewed too.
        uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          label: ${{ matrix.workspace }} # The plan does not name its workspace.
