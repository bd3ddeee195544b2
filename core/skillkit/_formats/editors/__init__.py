"""Editors for files that we share with others. Removing a part exactly undoes adding it."""
