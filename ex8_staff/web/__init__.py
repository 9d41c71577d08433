"""The pages of staff and students. They call the same functions as the commands."""
