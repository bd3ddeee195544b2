"""A harness as data. `skillkit.declarative` offers these names to plugins."""
