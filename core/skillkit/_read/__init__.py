"""From a folder, in whatever dialect, to a corpus."""
