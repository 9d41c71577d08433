"""The staff's side of ex8: solutions, keys, class grading and the server. Never handed to students."""
