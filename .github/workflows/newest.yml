name: Newest harnesses

on:
  schedule:
    - cron: "17 5 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    strategy:
      fail-fast: false
      matrix:
        part: [claude, codex, copilot, gemini, opencode, pi, qwen, cline, kilo, mixed]
    name: ${{ matrix.part }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: astral-sh/setup-uv@v7
      - uses: mamba-org/setup-micromamba@v2
      # The real harnesses run in a network namespace, which takes root.
      - run: sudo env "PATH=$PATH" .ci/run newest "$PART" | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash # which sets pipefail, so that a difference fails the job
        env:
          PART: ${{ matrix.part }}
