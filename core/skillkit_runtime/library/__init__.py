"""The library: skills that are installed on demand, and so are found by their words and not listed."""
