- id: skillkit-status
  name: skillkit status
  description: Fails when the files that skillkit manages differ from the selection.
  entry: skillkit status --check --recursive
  # The user's own skillkit has the plugins that the project needs.
  language: system
  pass_filenames: false
  always_run: true
- id: skillkit-lint
  name: skillkit lint
  description: Fails when a corpus has errors.
  entry: skillkit lint --recursive
  language: system
  pass_filenames: false
  always_run: true
