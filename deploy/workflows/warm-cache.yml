# Builds steadyplan on the default branch, whose cache every pull request can read. It is of no use with a release.
# Copy it to .github/workflows, and give it the same copy of steadyplan and the same runner as the plan workflow.
name: cache steadyplan
on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:
permissions: {}
jobs:
  cache:
    runs-on: ubuntu-latest
    steps:
      - uses: YOUR-ORG/steadyplan/deploy/action@main
        with:
          mode: install
