"""What an exercise is written with, and loading one."""
