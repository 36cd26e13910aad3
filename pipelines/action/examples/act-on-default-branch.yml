# Pull requests target the default branch, so a quarantine reaches CI once a person merges it.
name: Flaky tests
on:
  schedule:
    - cron: '17 5 * * *'
  workflow_dispatch:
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
          base: main
          allow-default-branch: true
