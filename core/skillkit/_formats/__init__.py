"""Parsing and writing JSON, TOML and YAML, and editing files in place."""
