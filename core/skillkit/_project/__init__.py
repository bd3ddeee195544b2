"""The commands, as views of one plan."""
