# Opens issues for breaks, and quarantine pull requests against the scratch branch
# flakeguard/staging. Merging those changes nothing in CI, so this is a safe trial.
# First turn on "Allow GitHub Actions to create and approve pull requests", under Settings,
# Actions, General. It is off in a new repository.
name: Flaky tests
on:
  schedule:
    - cron: '17 5 * * *'
  workflow_dispatch:
    inputs:
      batch:
        description: Put every proven flake in one pull request
        type: boolean
permissions:
  actions: read
  checks: read
  contents: write
  issues: write
  pull-requests: write
# Two sweeps at once could each open the same ticket.
concurrency: flakeguard
jobs:
  sweep:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: your-org/flakeguard/pipelines/action@main
        with:
          apply: true
          batch: ${{ inputs.batch }}
