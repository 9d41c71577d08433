"""The students' side of the assignment. It holds numbers to compare with, never a solution."""
