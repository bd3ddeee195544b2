"""The features beyond installing. None imports another."""
