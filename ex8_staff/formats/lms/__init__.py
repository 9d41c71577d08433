"""A module for each LMS's files: the names in its download, the people in its gradebook, and where a mark goes."""
