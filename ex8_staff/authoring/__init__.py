"""Checks an exercise, and turns it into a handout."""
