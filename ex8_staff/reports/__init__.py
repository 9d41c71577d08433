"""What instructors and students read: grades.csv, the class report and the feedback pages."""
