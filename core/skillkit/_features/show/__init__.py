"""Looking into a source before installing it."""
