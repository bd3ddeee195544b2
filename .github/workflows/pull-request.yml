name: Release check

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: read

concurrency:
  group: release-check-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      # It reads the labels and the description from the event's file, so they reach no shell.
      - run: uv run --no-dev --extra release skillkit release check
        env:
          GITHUB_TOKEN: ${{ github.token }} # a merge queue's event has no labels, so it asks for them
