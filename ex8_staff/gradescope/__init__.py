"""A Gradescope autograder: build.py makes the zip, and the two scripts in it lead to run.py."""
