# Plans one root module with OpenTofu.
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
    steps:
      - uses: actions/checkout@v5
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_wrapper: false
      - name: Plan
        shell: bash # Sets pipefail, so that tee hides no failure.
        run: |
          # Plans of two pull requests meet on one state, so each waits for the lock.
          {
            tofu init -input=false -no-color -lock-timeout=10m &&
              tofu plan -input=false -no-color -lock-timeout=10m -out=tfplan
          } 2>&1 | tee plan.log
      - if: ${{ !cancelled() }} # A failed plan's log is reviewed too.
        uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          tool: tofu
