# Runs a suite in four parts, merges them, and gates the pull request on the committed baseline.
name: agent
on: pull_request

permissions:
  contents: read

env:
  SUITE: evals/suite
  BASELINE: evals/baseline

jobs:
  part:
    runs-on: ubuntu-latest
    # An image of yours that holds callsheet and what the agent needs.
    container: registry.example.com/agent-evals:1.0.0
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - name: Run this part
        env:
          PART: ${{ matrix.part }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          run_part() {
            callsheet run "$SUITE" --locked --repeats 5 --partition "$PART/4" --out "parts/$PART" --resume
          }
          # The second try pays only for the trials that ended in an error.
          run_part || run_part
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.part }}
          path: parts/${{ matrix.part }}

  gate:
    needs: part
    # A skipped job counts as a pass for a required check, so this one runs even when a part is lost.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: registry.example.com/agent-evals:1.0.0
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
      - name: Merge and compare
        run: callsheet merge parts/* --out merged --baseline "$BASELINE"
      - name: Summarize
        if: ${{ !cancelled() }}
        run: callsheet report merged --baseline "$BASELINE" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Write the page
        if: ${{ !cancelled() }}
        run: callsheet report merged --baseline "$BASELINE" --out report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
