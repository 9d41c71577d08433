"""A command that only keeps the books starts without what is slow to import."""

import os
import subprocess

from tests.support import EX8, table
from tests.visitors import enrolled


def test_an_override_loads_neither_the_grader_nor_the_server(tmp_path):
    folder = tmp_path / "course"
    enrolled(folder, 1)
    command = [EX8, "override", "student-01", "1=7", "--reason", "On paper", "--course", folder]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    listing = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in listing.splitlines()}
    assert "ex8_staff.gradebook" in imported
    assert imported.isdisjoint({"ex8_staff.grading", "ex8_staff.sandbox", "argon2", "fastapi", "nbgrader", "scipy"})
    assert "On paper" in table(folder / "grades.csv")["student-01"]["note"]
