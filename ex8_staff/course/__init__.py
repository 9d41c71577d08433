"""A course's database, and the rules that turn what it holds into marks."""
