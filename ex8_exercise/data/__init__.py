"""Makes the practice data, and the figures that right code gets on each data set."""
