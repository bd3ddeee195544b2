"""`skillkit release`: from labelled pull requests to published packages. It has no Python API."""
