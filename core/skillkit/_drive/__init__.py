"""Running a real harness, and the mock model that it talks to."""
