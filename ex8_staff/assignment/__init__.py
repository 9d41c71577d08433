"""Makes the assignment: the source notebook, the practice data, the generated files and the release."""
