"""Marks go where instructors keep them: an LMS's gradebook, or nbgrader's."""
