name: FlakeGuard
description: Say which tests are flaky and which are really broken, and open the tickets if asked.
branding:
  icon: shield
  color: green

inputs:
  apply:
    description: Open and close issues and pull requests, or write the comment, instead of only reporting.
    default: 'false'
  base:
    description: The branch that pull requests target. The default is flakeguard/staging.
    default: ''
  allow-default-branch:
    description: Let base be the default branch.
    default: 'false'
  batch:
    description: Lift the caps on quarantines, and put them all in one pull request.
    default: 'false'
  digest:
    description: Put the week's digest above the report and, with apply, keep it in one issue.
    default: 'false'
  comment-run:
    description: Do not sweep, but judge this workflow run and keep one comment on its pull request.
    default: ''
  rerun:
    description: With comment-run and apply, re-run the failed jobs once if nothing is new.
    default: 'false'
  flags:
    description: More flags for fg-sweep or fg-comment, one a line, as in --days=30.
    default: ''
  repo:
    description: The repository to sweep, as OWNER/NAME.
    default: ${{ github.repository }}
  token:
    description: A token for that repository.
    default: ${{ github.token }}
  remote:
    description: Keep the history there instead of in the cache. git:origin needs contents write.
    default: ''
  store-name:
    description: Keeps apart the histories of several sweeps of one repository.
    default: default
  page-artifact:
    description: Upload the report as a web page, in an artifact of this name.
    default: ''

outputs:
  finished:
    description: "'false' if the sweep stopped early, and the next one will go on with it."
    value: ${{ steps.sweep.outputs.finished }}
  results:
    description: The folder with each stage's output.
    value: ${{ steps.sweep.outputs.results }}
  page:
    description: The report as a web page, alone in its folder as index.html.
    value: ${{ steps.sweep.outputs.page }}

# Inputs reach the scripts as variables. Written into a command, they would be run as code.
# Each action is pinned to a commit, since a repository may refuse to start any that is not.
runs:
  using: composite
  steps:
    - name: Name the caches
      id: names
      shell: bash
      run: '"$GITHUB_ACTION_PATH/names.sh"'
      env:
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_STORE_NAME: ${{ inputs.store-name }}

    - name: Restore the programs
      id: programs
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.programs }}
        key: ${{ steps.names.outputs.programs-key }}

    - name: Build the programs, unless they were restored
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
      env:
        PROGRAMS: ${{ steps.names.outputs.programs }}

    - name: Save the programs
      if: steps.programs.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.programs }}
        key: ${{ steps.names.outputs.programs-key }}

    - name: Restore the store
      if: inputs.remote == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.store }}
        key: ${{ steps.names.outputs.store-key }}
        restore-keys: ${{ steps.names.outputs.store-prefix }}

    - name: Sweep
      id: sweep
      if: inputs.comment-run == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/sweep.sh"'
      env:
        PROGRAMS: ${{ steps.names.outputs.programs }}
        STORE: ${{ steps.names.outputs.store }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_REMOTE: ${{ inputs.remote }}
        INPUT_APPLY: ${{ inputs.apply }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ALLOW_DEFAULT_BRANCH: ${{ inputs.allow-default-branch }}
        INPUT_BATCH: ${{ inputs.batch }}
        INPUT_DIGEST: ${{ inputs.digest }}
        INPUT_PAGE_ARTIFACT: ${{ inputs.page-artifact }}
        INPUT_RERUN: ${{ inputs.rerun }}
        INPUT_FLAGS: ${{ inputs.flags }}

    # It only reads the store, which is then not saved.
    - name: Comment
      if: inputs.comment-run != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/comment.sh"'
      env:
        PROGRAMS: ${{ steps.names.outputs.programs }}
        STORE: ${{ steps.names.outputs.store }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_REMOTE: ${{ inputs.remote }}
        INPUT_APPLY: ${{ inputs.apply }}
        INPUT_COMMENT_RUN: ${{ inputs.comment-run }}
        INPUT_RERUN: ${{ inputs.rerun }}
        INPUT_FLAGS: ${{ inputs.flags }}

    # After a failure too: the store then holds the downloads and the ledger so far.
    - name: Save the store
      if: always() && inputs.remote == '' && steps.sweep.outputs.started == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.names.outputs.store }}
        key: ${{ steps.names.outputs.store-key }}

    - name: Upload the page
      if: ${{ !cancelled() && steps.sweep.outputs.upload == 'true' }}
      uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
      with:
        name: ${{ inputs.page-artifact }}
        path: ${{ steps.sweep.outputs.page }}
