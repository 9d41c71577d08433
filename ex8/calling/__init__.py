"""Calls a student's function, and writes down what it does. Nothing here knows a right answer."""
