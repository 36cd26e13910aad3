# Sweeps every day, and keeps the last seven days' digest in one issue, which is edited in place.
# Without apply, the digest only leads the job's summary.
# First turn on "Allow GitHub Actions to create and approve pull requests", under Settings,
# Actions, General. It is off in a new repository.
name: Flaky tests
on: {schedule: [cron: '17 5 * * *'], workflow_dispatch: {}}
permissions: {actions: read, checks: read, contents: write, issues: write, pull-requests: write}
concurrency: flakeguard
jobs:
  sweep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: your-org/flakeguard/pipelines/action@main
        with:
          apply: true
          digest: true
