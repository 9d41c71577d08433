"""What the notebook imports: its data, its pictures, and the finer points of its feedback. No solution is here."""
