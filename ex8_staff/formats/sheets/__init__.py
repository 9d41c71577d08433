"""What all rosters and gradebooks have in common. What is particular to one LMS is in lms_files/."""
