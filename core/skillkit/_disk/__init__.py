"""From artifacts to changes on disk: the only code that writes into a project."""
