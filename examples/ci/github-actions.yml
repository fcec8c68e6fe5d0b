# Gates each pull request on the baseline that the last passing run on main left.
name: agent
on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      new-baseline:
        description: Make this run the baseline, even if it is worse
        type: boolean

permissions:
  actions: read # to fetch the baseline
  contents: read
  pull-requests: write # to comment

# A newer commit cancels the older one's job, whose comment would be out of date.
concurrency:
  group: agent-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # The file names Callsheet's wheel, and what the agent needs.
      - run: pip install --requirement evals/requirements.txt
      # OWNER/callsheet is where you have Callsheet's repository.
      - uses: OWNER/callsheet@main
        with:
          suite: evals
          args: --repeats 5
          new-baseline: ${{ inputs.new-baseline }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
