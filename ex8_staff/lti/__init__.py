"""LTI 1.3: launches from a learning management system, its roster, and marks sent back to it."""
