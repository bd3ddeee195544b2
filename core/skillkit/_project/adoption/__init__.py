"""`skillkit adopt`: a repository's own harness files become its corpus, and nothing changes at home."""
