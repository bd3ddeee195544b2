"""What each harness will really tell the model: predicted, and probed."""
