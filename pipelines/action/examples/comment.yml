# Keeps one comment on each pull request, forks included, that says whose failures they are.
# It reads the history that the daily sweep leaves in the cache, so set that up too.
name: Is it me?
on:
  workflow_run:
    # The `name:` of each workflow that runs on pull requests.
    workflows: [Tests]
    types: [completed]
permissions:
  actions: read # write, for rerun
  checks: read
  contents: read
  pull-requests: write
jobs:
  comment:
    # Also after a green run, which may have a comment to correct.
    if: github.event.workflow_run.event == 'pull_request'
    # One at a time for a commit. GitHub drops all but the last that waits, which sees every result.
    concurrency: flakeguard-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_sha }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # The default branch, for .flakeguard/config. Never check out the pull request here: this job may write.
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: your-org/flakeguard/pipelines/action@main
        with:
          comment-run: ${{ github.event.workflow_run.id }}
          apply: true
          rerun: false
