"""The two requests by which a notebook submits."""
