# Keeps one issue for each way in which jobs fail now and then, from their logs alone.
name: Triage failed jobs
on:
  schedule:
    - cron: '47 5 * * *'
  workflow_dispatch:
permissions:
  actions: read
  checks: read
  contents: read
  issues: write
  pull-requests: read
# Shared with the sweep: two at once could each open the same ticket.
concurrency: flakeguard
jobs:
  triage:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: your-org/flakeguard/pipelines/action/setup@main
      # The logs that were already copied. Without them it only takes more requests.
      - uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/triage
          key: flakeguard-triage-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: flakeguard-triage-
      # 75 is work left for the next run, which needs the cache to be saved.
      - run: fg-triage --repo "$GITHUB_REPOSITORY" --store "$RUNNER_TEMP/triage" --apply || [ $? -eq 75 ]
        env:
          GITHUB_TOKEN: ${{ github.token }}
