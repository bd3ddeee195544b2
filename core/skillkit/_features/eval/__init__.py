"""Measuring whether a skill triggers, and whether it helps."""
