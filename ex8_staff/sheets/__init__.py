"""Rosters and gradebooks: the CSV files that list a class."""
