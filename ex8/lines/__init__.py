"""Finds the line to look at: the one where a small edit of the student's own code makes a wrong result right."""
