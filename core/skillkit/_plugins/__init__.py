"""The hook specifications, and the registry that calls plugins."""
