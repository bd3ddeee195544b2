"""Keeps the values in secret files and variables from the model. It is copied only where it is needed.

Values are read anew for each call, and are never written anywhere.
"""

SETTINGS = "secrets.json"
"""Beside the engine. It holds only globs and names."""
