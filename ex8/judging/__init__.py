"""Decides marks, from a key and the numbers that a function gave."""
