"""Which stored submissions are due to be graded, and in what order."""
