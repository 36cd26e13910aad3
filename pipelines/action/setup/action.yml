name: Set up FlakeGuard
description: Put FlakeGuard's programs on PATH for a test job, and restore the last sweep's history.

inputs:
  remote:
    description: As given to the sweep. It is only read.
    default: ''
  token:
    description: A token that can read a git remote on this server.
    default: ${{ github.token }}
  store-name:
    description: As given to the sweep.
    default: default

outputs:
  store:
    description: The folder of history, for fg-test --store. It is absent before the first sweep.
    value: ${{ steps.names.outputs.store }}

runs:
  using: composite
  steps:
    - name: Name the caches
      id: names
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../names.sh"'
      env:
        INPUT_REPO: ${{ github.repository }}
        INPUT_STORE_NAME: ${{ inputs.store-name }}

    - name: Restore the programs
      id: programs
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.programs }}
        key: ${{ steps.names.outputs.programs-key }}

    - name: Build the programs, unless they were restored
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../install.sh"'
      env:
        PROGRAMS: ${{ steps.names.outputs.programs }}

    - name: Save the programs
      if: steps.programs.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.programs }}
        key: ${{ steps.names.outputs.programs-key }}

    # Never saved from here: only the sweep adds to the history.
    - name: Restore the store
      if: inputs.remote == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.store }}
        key: ${{ steps.names.outputs.store-key }}
        restore-keys: ${{ steps.names.outputs.store-prefix }}

    - name: Pull the baseline, and say if there is no history
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../history.sh"'
      env:
        PROGRAMS: ${{ steps.names.outputs.programs }}
        STORE: ${{ steps.names.outputs.store }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_REMOTE: ${{ inputs.remote }}
