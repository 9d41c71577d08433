"""Marks submitted code: one submission's, or all that are due in a course."""
