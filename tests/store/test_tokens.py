"""tokens.csv agrees with the database, whenever a process is killed."""

import subprocess
import sys

from ex8_staff.store.course import Course
from ex8_staff.store.tokens import students_with_tokens
from tests.support import ex8, table
from tests.visitors import enrolled

KILLED_AT_THE_COMMIT = """
import os, sqlalchemy
from ex8_staff.cli import main
sqlalchemy.Connection.commit = lambda _: os._exit(9)
main()
"""


def test_the_next_command_puts_back_the_token_that_a_killed_one_had_replaced(folder):
    before = enrolled(folder, 2)
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_COMMIT, "token", "student-01", "--course", folder])
    assert killed.returncode == 9
    ex8("history", "--course", folder)
    after = [row["token"] for row in table(folder / "tokens.csv").values()]
    assert after == before
    with Course(folder) as course:
        assert students_with_tokens(course, after) == ["student-01", "student-02"]
    assert not list(folder.glob(".tokens.csv.*"))
