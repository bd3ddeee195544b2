name: Publish

on:
  push:
    branches: [main] # a fork's pull request would get no secrets
  workflow_dispatch:
    inputs:
      version:
        description: A version to release whatever the labels, such as 1.2.3 or 1.3.0-rc.1
        required: false

permissions: {}

concurrency:
  group: publish
  queue: max # or a merge would cancel a waiting manual run, and its version with it

jobs:
  verify:
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  build:
    needs: verify
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: read
    outputs:
      version: ${{ steps.plan.outputs.version }}
      unfinished: ${{ steps.plan.outputs.unfinished }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - run: uv sync --no-dev --extra all
      - id: plan
        run: .venv/bin/skillkit release plan --version "$VERSION"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          VERSION: ${{ inputs.version }}
      - if: steps.plan.outputs.version != ''
        run: .venv/bin/skillkit release build --version "$VERSION" --out dist
        env:
          GITHUB_TOKEN: ${{ github.token }}
          VERSION: ${{ steps.plan.outputs.version }}
      - if: steps.plan.outputs.version != ''
        uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist
          overwrite: true

  # Apart from the build, so that a re-run of this job uploads the very same files.
  publish:
    needs: build
    if: needs.build.outputs.version != '' || needs.build.outputs.unfinished != ''
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: release
    permissions:
      contents: write
      pull-requests: read
      id-token: write # for trusted publishing
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - run: uv sync --no-dev --extra all
      - if: needs.build.outputs.version != ''
        uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      # Without a new version, it only finishes the earlier release.
      - run: .venv/bin/skillkit release publish ${VERSION:+--from dist}
        env:
          VERSION: ${{ needs.build.outputs.version }}
          # The job's own token cannot tag a commit once a later merge has changed a workflow.
          GITHUB_TOKEN: ${{ secrets.RELEASE_TOKEN || github.token }}
          SKILLKIT_INDEX: ${{ vars.SKILLKIT_INDEX }}
          SKILLKIT_UPLOAD_URL: ${{ vars.SKILLKIT_UPLOAD_URL }}
          TWINE_USERNAME: ${{ vars.TWINE_USERNAME }}
          TWINE_PASSWORD: ${{ secrets.TWINE_PASSWORD }}
