# A test workflow whose reports FlakeGuard can match to their jobs without guessing.
name: Tests
on:
  push:
    branches: [main]
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  test:
    strategy:
      # A cancelled job has no results.
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
        python: ['3.12', '3.13']
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install pytest
      - run: python -m pytest --junitxml=junit.xml
      - uses: actions/upload-artifact@v6
        # Without this, the reports of jobs that fail or time out would be lost.
        if: always()
        with:
          name: junit-${{ matrix.os }}-${{ matrix.python }}-attempt-${{ github.run_attempt }}-job-${{ job.check_run_id }}
          path: junit.xml
      # Where the job runs fg-screen or fg-test with --records screen.jsonl, the next sweep files its flakes.
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: flakeguard-screen-attempt-${{ github.run_attempt }}-job-${{ job.check_run_id }}
          path: screen.jsonl
          if-no-files-found: ignore
