name: CI

on:
  pull_request:
  workflow_call: # publish.yml runs this for every push to main

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        part: [quick, packaging, shells, windows, claude, codex, copilot, opencode, pi, gemini, qwen, mixed]
    name: ${{ matrix.part }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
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
      - run: sudo env "PATH=$PATH" .ci/run "$PART"
        env:
          PART: ${{ matrix.part }}

  other:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      # Without CI set, the tests that need Linux skip.
      - run: env -u CI uv run --extra all pytest -n auto -m "not harness"
        shell: bash
