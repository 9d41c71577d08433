"""The staff's side of the assignment: solutions, keys, class grading and the server. Never handed to students."""
