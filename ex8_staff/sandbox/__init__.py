"""Processes and walls: starts a confined child for a program, and clears up after it. Start reading at enclosure.py.

Nothing here may import a solution or a key, because the child would inherit it.
"""
