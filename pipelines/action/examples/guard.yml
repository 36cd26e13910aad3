# A test workflow that honours the quarantine list, and leaves its flakes for the next sweep to file.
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
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: '3.13'
      - run: pip install pytest
      - uses: your-org/flakeguard/pipelines/action/setup@main
        id: flakeguard
      - run: >-
          fg-test --runner pytest --store "$STORE" --records "$RUNNER_TEMP/screen.jsonl"
          -- python -m pytest --junitxml=junit.xml
        env:
          STORE: ${{ steps.flakeguard.outputs.store }}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: junit-attempt-${{ github.run_attempt }}
          path: junit.xml
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: flakeguard-screen-attempt-${{ github.run_attempt }}
          path: ${{ runner.temp }}/screen.jsonl
