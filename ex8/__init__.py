"""The engine that goes to students. It knows no exercise: a handout's key tells it what to check."""
