"""Bounds on what a source may ask of us. Each is far above real use."""

MB = 1024 * 1024
ITEM_BYTES = 5 * MB
FILE_BYTES = 50 * MB
CORPUS_BYTES = 1024 * MB
FILE_COUNT = 100_000
FOLDER_DEPTH = 40
FRONTMATTER_CHARACTERS = 100_000
YAML_DEPTH = 20
YAML_ALIASES = 100
YAML_NODES = 10_000
GLOB_CHARACTERS = 1_000
BRACE_EXPANSIONS = 256
MISTAKES = 100
"""The most that are reported in one file."""
