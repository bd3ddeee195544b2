name: skillkit
description: Lint a corpus, and check that the files which skillkit generates are up to date.

inputs:
  lint:
    description: Run `skillkit lint`.
    default: "true"
  status:
    description: Run `skillkit status --check`.
    default: "true"
  corpus:
    description: The folder to lint. By default, lint finds the project's corpora.
    default: ""
  strict:
    description: Use every preset, and fail on warnings too.
    default: "false"
  recursive:
    description: Check each project of a monorepo.
    default: "false"
  sarif-file:
    description: Also write lint's findings to this file, as SARIF.
    default: ""
  working-directory:
    description: The project's folder.
    default: .

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
      with:
        enable-cache: false
    # skillkit and its plugins come from the action's own checkout, and the libraries are those of its lock.
    - id: install
      shell: bash
      env:
        UV_PROJECT_ENVIRONMENT: ${{ runner.temp }}/skillkit
      run: |
        cd "$GITHUB_ACTION_PATH" || exit
        uv sync --quiet --frozen --no-dev --extra all
        program="$UV_PROJECT_ENVIRONMENT/bin/skillkit"
        [ "$RUNNER_OS" != Windows ] || program="$UV_PROJECT_ENVIRONMENT/Scripts/skillkit.exe"
        echo "program=$program" >> "$GITHUB_OUTPUT"
    - id: lint
      if: inputs.lint != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SKILLKIT: ${{ steps.install.outputs.program }}
        CORPUS: ${{ inputs.corpus }}
        STRICT: ${{ inputs.strict == 'true' }}
        RECURSIVE: ${{ inputs.recursive == 'true' }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        set --
        [ "$STRICT" = false ] || set -- "$@" --strict
        [ "$RECURSIVE" = false ] || set -- "$@" --recursive
        [ -z "$CORPUS" ] || set -- "$@" -- "$CORPUS"
        # Exit code 1 stands for findings, which the second run reports.
        [ -z "$SARIF_FILE" ] || "$SKILLKIT" lint --format sarif "$@" > "$SARIF_FILE" || [ $? = 1 ]
        "$SKILLKIT" lint --format github "$@"
    - id: status
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.status != 'false' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SKILLKIT: ${{ steps.install.outputs.program }}
        RECURSIVE: ${{ inputs.recursive == 'true' }}
      run: |
        set --
        [ "$RECURSIVE" = false ] || set -- --recursive
        "$SKILLKIT" status --check "$@"
