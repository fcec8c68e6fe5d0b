# Runs a suite in four parts, merges them, and gates the pull request on the baseline from main.
name: agent
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  SUITE: evals/suite

jobs:
  part:
    runs-on: ubuntu-latest
    # An image of yours that holds callsheet, python3 and what the agent needs.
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
    permissions:
      actions: read
      contents: read
      pull-requests: write
    runs-on: ubuntu-latest
    container: registry.example.com/agent-evals:1.0.0
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
      # OWNER/callsheet is where you have Callsheet's repository.
      - uses: OWNER/callsheet@main
        with:
          parts: parts/*
