# Reviews the modules of a repository that has no root: what would this release do to its users?
# It needs no plan, no Terraform, no credentials and no App.
# Copy it to .github/workflows/module.yml, and point the last step at your copy of steadyplan.
name: module
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The test merge and the base.
      - uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          mode: modules
