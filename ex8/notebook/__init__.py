"""What the Grader does in a notebook: it keeps the functions, checks them, reads written answers, and hands in."""
