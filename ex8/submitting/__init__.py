"""Sends a student's code to the endpoint."""
