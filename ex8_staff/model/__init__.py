"""Plain records: students, submissions, results, decisions and deadlines."""
