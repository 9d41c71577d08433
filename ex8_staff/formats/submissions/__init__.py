"""From whatever an instructor has to each student's code: walk the files, find the students, read, extract."""
