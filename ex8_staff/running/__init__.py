"""Runs a student's notebook in a confined child, and reports what its functions do.

runner.py is the parent's side, and messages.py is shared. The rest is the child's, which starts at program.py.
The child's side may import no solution, no key and nothing that stores, because student code runs beside it.
"""
