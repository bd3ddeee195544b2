"""Checks a corpus strictly, including for the mistakes that the reader repairs."""
