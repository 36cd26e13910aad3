name: Flaky tests
on: {schedule: [cron: '17 5 * * *'], workflow_dispatch: {}}
permissions: {actions: read, checks: read, contents: read, issues: read, pull-requests: read}
concurrency: flakeguard
jobs:
  sweep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: your-org/flakeguard/pipelines/action@main
