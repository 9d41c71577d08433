"""Marks go where instructors keep them: Canvas, Moodle, nbgrader and Gradescope."""
