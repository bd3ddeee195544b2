"""`skillkit adopt`: a repository's own harness files become its corpus, and their harness gets the same."""
