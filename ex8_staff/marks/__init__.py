"""Whose work is whose, how late it is, and what it earns. All of it is pure: nothing here reads or writes."""
