"""What an instructor writes an exercise with, and what turns one into a handout."""
