"""What staff do to a course. The commands and the pages both call these."""
