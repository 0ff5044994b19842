# Plans one root module of many, only when it or a module changes. It is for the App, which passes when no plan is due.
# Copy it to .github/workflows once for each root, add your cloud's credentials, and point the last step at your copy of steadyplan.
name: plan prod
on:
  pull_request:
    paths: # All that the root reads, or the App waits for a plan that never starts.
      - envs/prod/**
      - modules/**
  merge_group: # This event has no path filter.
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Plan
        shell: bash # Sets pipefail, so that tee hides no failure.
        working-directory: envs/prod
        run: |
          # Plans of two pull requests meet on one state, so each waits for the lock.
          {
            terraform init -input=false -no-color -lock-timeout=10m &&
              terraform plan -input=false -no-color -lock-timeout=10m -out=tfplan
          } 2>&1 | tee plan.log
      - if: ${{ !cancelled() }} # A failed plan's log is reviewed too.
        uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          root: envs/prod
