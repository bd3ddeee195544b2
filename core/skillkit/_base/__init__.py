"""What every layer needs: errors, paths and text."""
