"""A five-minute paper check for each student, made from their own code."""
