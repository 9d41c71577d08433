"""Runs student code in a confined process. Nothing here may import a solution or a key: the child inherits it."""
