"""Checking a corpus: as strict as reading it is forgiving."""
