"""People's files: folders and zips of work, spreadsheets, and each LMS's own."""
