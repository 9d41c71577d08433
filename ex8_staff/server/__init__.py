"""The grading endpoint, the workers behind it, and the instructor's pages."""
