"""What `skillkit new` writes."""
