"""When nothing can be written, people are told so, and nothing changes."""

import subprocess
from contextlib import contextmanager

import psutil
import pytest

from ex8_staff.store.course import Course
from ex8_staff.store.history import read_roster
from ex8_staff.store.tokens import students_with_tokens
from tests.support import EX8, SOLVED, notebook, serving, table
from tests.visitors import Person, Student, enrolled, staff

pytestmark = pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on the size of files")
ROOM_FOR_TOKENS = 1000  # bytes: enough for tokens.csv, and not for a page of SQLite's


@contextmanager
def postgres_refusing_commits(folder):
    """PostgreSQL has a disk of its own, so there a trigger fails each commit as a full one would."""
    with Course(folder) as course:
        if course.engine.dialect.name != "postgresql":
            yield
            return
        with course.writing() as connection:
            connection.exec_driver_sql(
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$"
            )
            for name in ("tokens", "submissions", "actions"):
                connection.exec_driver_sql(
                    f"CREATE CONSTRAINT TRIGGER refuse AFTER INSERT OR UPDATE OR DELETE ON {name} "
                    "INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()"
                )
        yield
        with course.writing() as connection:
            connection.exec_driver_sql("DROP FUNCTION refuse CASCADE")


@contextmanager
def full_disk(folder, server, room):
    process = psutil.Process(server.pid)
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    with postgres_refusing_commits(folder):
        process.rlimit(psutil.RLIMIT_FSIZE, (room, before[1]))
        yield
        process.rlimit(psutil.RLIMIT_FSIZE, before)


def assert_tokens_are(tokens, folder):
    assert [row["token"] for row in table(folder / "tokens.csv").values()] == tokens
    with Course(folder) as course:
        assert students_with_tokens(course, tokens) == sorted(read_roster(course).students)
    assert not list(folder.glob(".tokens*"))


@pytest.mark.usefixtures("sandbox")
def test_work_is_not_submitted_until_there_is_room_again(folder):
    [token] = enrolled(folder, 1)
    with serving(folder) as (url, server):
        sender, student = Student(url, token), Person(url, token=token)

        def hand_in_each_way():
            for padding in ("", " " * 2**21):
                yield student.fill("hand-in", {"file": ("ex8.ipynb", notebook(SOLVED) + padding)})
                yield sender.put(data='{"cells": ["a = 1"]}' + padding)

        for room in (0, 4096):
            with full_disk(folder, server, room):
                for reply in hand_in_each_way():
                    assert reply.status_code == 503
                    assert "NOT submitted" in reply.text and str(folder) not in reply.text
        assert "None yet" in student.open().text
        assert all(reply.ok for reply in hand_in_each_way())


@pytest.mark.usefixtures("sandbox")
def test_staff_pages_say_why_and_change_nothing(folder):
    tokens = enrolled(folder, 1)
    with serving(folder) as (url, server):
        assistant = staff(url, folder)
        for room in (0, ROOM_FOR_TOKENS):
            with full_disk(folder, server, room):
                replies = [
                    assistant.fill("token", student="student-01"),
                    assistant.fill("roster", {"file": ("roster.csv", "student\nstudent-02")}),
                    assistant.fill("decide", student="student-01", action="accept"),
                ]
            for reply in replies:
                assert reply.status_code == 503 and "The cause: " in reply.text
            assert_tokens_are(tokens, folder)


@pytest.mark.parametrize("room", [0, ROOM_FOR_TOKENS])
@pytest.mark.parametrize("command", ["token student-01", "roster more.csv", "roster roster.csv --remove"])
def test_commands_keep_the_tokens_file_and_the_database_in_step(folder, command, room):
    import resource

    tokens = enrolled(folder, 1)
    folder.with_name("more.csv").write_text("student\nstudent-02\n")
    with postgres_refusing_commits(folder):  # this also keeps SQLite's files open, so the command gets to its write
        ended = subprocess.run(
            [EX8, *command.split(), "--course", folder],
            cwd=folder.parent,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            capture_output=True,
            text=True,
        )
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert ("Cannot use the database" if room else "tokens.csv: File too large") in ended.stderr
    assert_tokens_are(tokens, folder)
