"""Where a corpus comes from: a folder, a git repository, or the built-in starter."""
