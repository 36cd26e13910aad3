# Flakes on purpose, one kind in each job, to try fg-triage on. Put it in a scratch repository
# with triage.yml, and start it a few times. The jobs timeout and order_dependence may need
# a re-run that passes; code_error is no flake, and never gets an issue.
name: Flake lab
on:
  workflow_dispatch:
    inputs:
      rate:
        description: How often each flake strikes, from 0 to 1
        default: '0.5'
permissions:
  contents: read
jobs:
  lab:
    strategy:
      fail-fast: false
      matrix:
        kind:
          - race_condition
          - network_timeout
          - timeout
          - resource_exhaustion
          - dependency_flake
          - order_dependence
          - code_error
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          repository: your-org/flakeguard
          # The job's own token cannot read another repository that is private.
          token: ${{ secrets.FLAKEGUARD_READ_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: '3.13'
      - run: pip install pytest
      - run: python -m pytest --tb=short "tests/lab/kinds/test_kinds.py::test_$KIND"
        env:
          KIND: ${{ matrix.kind }}
          LAB_RATE: ${{ inputs.rate }}
