name: Callsheet
description: Runs a suite, compares it with the default branch's baseline, and comments on the pull request.

inputs:
  suite:
    description: The suite's folder. Give this or `parts`.
  parts:
    description: A pattern such as `parts/*`, for the parts of a split run. They are merged, and nothing is run.
  args:
    description: More flags for `callsheet run`, quoted as in a shell. No shell reads them.
  name:
    description: Tells this suite's baseline, report and comment from those of another.
    default: callsheet
  shared:
    description: Whether a case that was removed or reworded is listed and left out, and does not stop the comparison.
    default: "true"
  new-baseline:
    description: Whether to start afresh, with no comparison. It holds only on the default branch.
    default: "false"
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  token:
    description: Reads the baseline and writes the comment. The step that runs the agent does not get it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass`, `fail`, `no-verdict` or `error`"
    value: ${{ steps.run.outputs.verdict }}
  run:
    description: The run's folder.
    value: ${{ steps.run.outputs.run }}

# Inputs reach the script as variables alone, so that no text of a user's is ever read as a command.
runs:
  using: composite
  steps:
    - name: Fetch the baseline
      id: fetch
      shell: bash
      run: python3 "$GITHUB_ACTION_PATH/action/main.py" fetch
      env:
        INPUT_NAME: ${{ inputs.name }}
        INPUT_NEW_BASELINE: ${{ inputs.new-baseline }}
        INPUT_TOKEN: ${{ inputs.token }}
    - name: Run the suite
      id: run
      shell: bash
      run: python3 "$GITHUB_ACTION_PATH/action/main.py" run
      env:
        FOLDER: ${{ steps.fetch.outputs.folder }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_PARTS: ${{ inputs.parts }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SHARED: ${{ inputs.shared }}
    - name: Keep the baseline
      if: steps.run.outputs.keep == 'true'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-baseline
        path: |
          ${{ steps.run.outputs.run }}/run.json
          ${{ steps.run.outputs.run }}/trials.jsonl
        if-no-files-found: error
        overwrite: true
    - name: Attach the report
      if: steps.run.outputs.page != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-report
        path: ${{ steps.run.outputs.page }}
        overwrite: true
    - name: Comment, and give the verdict
      shell: bash
      run: python3 "$GITHUB_ACTION_PATH/action/main.py" finish
      env:
        FOLDER: ${{ steps.fetch.outputs.folder }}
        VERDICT: ${{ steps.run.outputs.verdict }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
