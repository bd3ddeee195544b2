"""Ranking texts for a prompt by the words that they share. It is local, and the same everywhere.

`words` makes terms of a text, `weights` says how much each term counts in one document, and `scores` ranks
many documents. The core imports it too, so that `find`, `eval` and `lint` agree with the runtime.
"""
