"""What every layer needs: errors, paths, text, and reading the disk."""
