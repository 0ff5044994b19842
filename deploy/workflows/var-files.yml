# Plans one root module for each environment, which has a var file and a backend config of its own.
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
      fail-fast: false # One environment's failure must not cancel the other plans.
      matrix:
        environment: [dev, prod]
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Plan
        shell: bash # Sets pipefail, so that tee hides no failure.
        env:
          ENVIRONMENT: ${{ matrix.environment }}
        run: |
          vars=(-var-file=envs/common.tfvars -var-file="envs/$ENVIRONMENT.tfvars")
          # Plans of two pull requests meet on one state, so each waits for the lock.
          {
            terraform init -input=false -no-color -lock-timeout=10m "${vars[@]}" -backend-config="envs/$ENVIRONMENT.tfbackend" &&
              terraform plan -input=false -no-color -lock-timeout=10m "${vars[@]}" -out=tfplan
          } 2>&1 | tee plan.log
      - if: ${{ !cancelled() }} # A failed plan's log is reviewed too.
        uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          label: ${{ matrix.environment }}
          var-files: |
            envs/common.tfvars
            envs/${{ matrix.environment }}.tfvars
