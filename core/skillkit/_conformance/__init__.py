"""What the conformance suite installs, and where."""
