"""Marks one submission: runs its files in a sandbox, and judges what comes back."""
