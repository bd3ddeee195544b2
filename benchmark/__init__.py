"""Times skillkit beside other tools. See docs/performance.md."""
