"""The grading endpoint and the instructor's pages. It judges numbers, and never runs a student's code."""
