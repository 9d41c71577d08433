"""Marks submitted code: one student's, a whole class's, or what the endpoint has stored."""
