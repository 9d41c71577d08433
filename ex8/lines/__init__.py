"""Finds the line to look at: where a small edit makes a wrong result right, or else where the numbers go wrong."""
