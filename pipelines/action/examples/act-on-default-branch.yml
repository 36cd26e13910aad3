# Pull requests target the default branch, so a quarantine reaches CI once a person merges it.
# First turn on "Allow GitHub Actions to create and approve pull requests", under Settings,
# Actions, General. It is off in a new repository.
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
          # The history outlives the cache, and whoever can clone the repository can read it.
          # Give the same to the setup action and to comment.yml.
          # remote: git:origin
          base: main
          allow-default-branch: true
