"""Puts ex8 serve together: the pages, the endpoint, and the process that grades."""
