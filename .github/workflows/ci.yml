name: CI

on:
  pull_request:
  merge_group:
  workflow_call: # publish.yml runs this for every push to main

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        part: [quick, slow, packaging, shells, windows, claude, codex, copilot, gemini, opencode, pi, qwen, cline, kilo, mixed]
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
    # A failure here is shown, and blocks a release only once this variable is set.
    continue-on-error: ${{ vars.REQUIRE_ALL_SYSTEMS != 'true' }}
    env:
      PYTHONUTF8: "1" # the tests read files without naming an encoding
    steps:
      # Git for Windows would give the fixtures CRLF, and refuse the tests' long paths.
      - run: git config --global core.autocrlf false && git config --global core.longpaths true
        shell: bash
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      # The other parts need Linux. Without CI set, a test that needs it too is skipped.
      - run: env -u CI uv run --extra all pytest -n auto --part quick --part slow
        shell: bash
        timeout-minutes: 20 # a job that times out counts as cancelled, which would block the release
