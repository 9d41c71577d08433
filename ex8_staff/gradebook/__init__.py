"""Reads a course, and gives the rows that every page, file and receipt shows."""
