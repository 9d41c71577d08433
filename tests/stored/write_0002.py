"""How the 0002 courses were written. It runs only in a checkout of b5e87ef: python write_0002.py OUT"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import nbformat

from tests.endpoint import Person, Student
from tests.lms import lms
from tests.support import (
    COFI,
    COST,
    EIGHTY,
    EX8,
    GAUSSIAN,
    NEEDS_A_PACKAGE,
    SOLVED,
    THRESHOLD,
    edited,
    notebook,
    save,
    serving,
    table,
    wait_until,
    zipped,
)
from tests.test_lti import launch, with_token

OUT = Path(sys.argv[1]).resolve()
HALF = SOLVED[:3]
RIGHT_ON_COLAB = [SOLVED[0], edited(GAUSSIAN, "return mu,", "return mu * float(np.ones((1, 1))),"), THRESHOLD, COFI]
STOPS_EARLY = edited(THRESHOLD, "np.argmax(scores)", "np.argmax(np.minimum(scores, 0.95))")
NEAR_MISS = [SOLVED[0], GAUSSIAN, STOPS_EARLY, COFI]


def ex8(*arguments):
    return subprocess.run([EX8, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True).stdout


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def write_zip(name, notebooks):
    files = {path: cells if isinstance(cells, str) else notebook(cells) for path, cells in notebooks.items()}
    Path(name).write_bytes(zipped(files))
    return name


def canvas():
    lines = ["Student,ID,SIS User ID,SIS Login ID,Section,Exercise 8 (2)", "    Points Possible,,,,,100"]
    lines += [f'"{n:02}, Student",{100 + n},{n:04},student-{n:02},A,' for n in range(1, 15)]
    ex8("roster", write("gradebook.csv", "\n".join(lines)))
    ex8("deadline", "2026-12-01 23:59", "--zone", "Europe/Berlin", "--late-per-day", 10)
    download = {
        "01student_101_1_ex8.ipynb": SOLVED,
        "02student_102_2_ex8.ipynb": EIGHTY,
        "03student_LATE_103_3_ex8.ipynb": SOLVED,
        "04student_LATE_104_4_ex8.ipynb": HALF,
        "05student_LATE_105_5_ex8.ipynb": SOLVED,
        "06student_106_6_ex8.ipynb": NEEDS_A_PACKAGE,
        "07student_107_7_ex8.ipynb": RIGHT_ON_COLAB,
        "08student_108_8_ex8.ipynb": NEAR_MISS,
        "teamred_109_9_ex8.ipynb": SOLVED,
        "11student_111_10_ex8.pdf": "%PDF",
        "13student_LATE_113_11_ex8.ipynb": [*SOLVED, "# sent twice"],
    }
    ex8("grade", write_zip("submissions.zip", download))
    ex8("override", "student-02", "5=4", "6=2", "--reason", "Half right on paper")
    ex8("override", "student-02", "6=auto", "--reason", "A slip")
    ex8("override", "student-03", "--handed-in", "2026-12-03 10:00", "--reason", "From Canvas")
    ex8("deadline", "2026-12-08 23:59", "--student", "student-05")
    ex8("override", "student-05", "--handed-in", "2026-12-05 10:00", "--reason", "From Canvas")
    ex8("override", "student-06", "--reason", "Packages were not allowed")
    ex8("assign", "teamred_109", "student-09", "student-10")
    ex8("override", "student-12", "--reason", "Nothing came")
    ex8("override", "student-13", "--handed-in", "2026-12-02 10:00", "--reason", "From Canvas")
    emailed = {"student-13.ipynb": [*SOLVED, "# sent twice"], "studnet-14.ipynb": HALF, "solution.ipynb": SOLVED}
    ex8("grade", write_zip("emailed.zip", emailed | {"homework.ipynb": HALF}))
    ex8("assign", "studnet-14", "student-14")
    ex8("assign", "solution", "--nobody")


def moodle():
    lines = [
        'Identifier,"Full name","Email address",Status,Group,Grade,"Maximum grade","Grade can be changed",'
        '"Last modified (submission)","Last modified (grade)","Feedback comments"'
    ]
    days = {"Team 1.1": "Monday, 30 November", "Team 11": "Monday, 30 November", "Team 2": "Wednesday, 2 December"}
    days["Team 3"] = "Monday, 30 November"
    for n, group in enumerate(["Team 1.1", "Team 11", "Team 2", "Team 2", "Team 3", "Team 3"], 1):
        person = f'"Participant {n}","Student {n:02}",student-{n:02}@example.edu'
        lines.append(f'{person},"Submitted for grading -  - ","{group}",,100.00,Yes,"{days[group]} 2026, 1:55 PM",-,')
    ex8("roster", write("worksheet.csv", "\n".join(lines)))
    ex8("deadline", "2026-12-01 23:59", "--zone", "Europe/Berlin", "--late-per-day", 10)
    download = {"Team 1.1_4": SOLVED, "Team 11_3": HALF, "Team 2_2": SOLVED, "Team 3_1": EIGHTY}
    files = {f"{name}_assignsubmission_file/ex8.ipynb": cells for name, cells in download.items()}
    ex8("grade", write_zip("download.zip", files))
    ex8("roster", write("later.csv", "\n".join(lines[:3]).replace("1:55 PM", "2:10 PM")))
    ex8("deadline", "2026-12-08 23:59", "--student", "student-03@example.edu")
    ex8("override", "student-05@example.edu", "5=10", "--reason", "Shown in the lab")


def sections():
    roster = write(
        "roster.csv",
        "student,group\nstudent-01,Team 1\nstudent-02,Team 1\nstudent-03,\nstudent-04,\nstudent-05,Team 2\n",
    )
    for section in ("mon", "fri"):
        ex8("roster", roster, "--section", section)
    monday = {"Team 1.ipynb": SOLVED, "student-03.ipynb": NEEDS_A_PACKAGE, "student-04.ipynb": NEEDS_A_PACKAGE}
    ex8("grade", write_zip("class.zip", monday | {"Team 2.ipynb": SOLVED}), "--section", "mon")
    for student in ("mon/student-03", "mon/student-04"):
        ex8("override", student, "--reason", "Packages were not allowed")
    ex8("grade", shutil.copy("class.zip", "class (1).zip"), "--section", "mon")
    ex8("override", "mon/student-04", "--reason", "The same work again")
    save(Path("friday/Team 2.ipynb"), HALF)
    save(Path("friday/student-03.ipynb"), HALF)
    save(Path("friday/student-04.ipynb"), SOLVED)
    ex8("grade", "friday", "--section", "fri")


def server():
    def config(q1, q2):
        points = {"1": 15, "2": 15, "3": 20, "4": 20, "5": 10, "6": 10, "q1": q1, "q2": q2}
        return write("points.json", json.dumps({"points": points}))

    def answers(n):
        return {"q1": f"The first answer of student-{n:02}.", "q2": f"The second answer of student-{n:02}."}

    roster = "student,email\n" + "".join(f"student-{n:02},student-{n:02}@example.edu\n" for n in range(1, 10))
    ex8("roster", write("roster.csv", roster))
    ex8("token", "student-02")
    tokens = [row["token"] for row in table(Path("course/tokens.csv")).values()]
    with serving("course", "--config", config(6, 4)) as (url, _), lms(url) as platform:
        passwords = {"instructor": Path("course/instructor-password.txt").read_text().strip()}
        passwords["assistant"] = ex8("staff", "assistant").split()[-1]
        assistant = Person(url, name="assistant", password=passwords["assistant"])
        assistant.fill("lms", **platform.registration).raise_for_status()
        launch(platform, "teacher", role="instructor")
        assistant.fill("lms-class", id="class-1", action="approve").raise_for_status()
        students = dict(enumerate((Student(url, token) for token in tokens), 1))
        students[7] = with_token(platform, "user-7", email="student-07@example.edu")
        for n, cells in {1: SOLVED, 2: SOLVED, 3: SOLVED, 4: HALF, 7: SOLVED, 8: HALF}.items():
            students[n].submit(cells, answers=answers(n))
        time.sleep(1)
        ex8("deadline", f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S}", "--zone", "UTC", "--late-per-day", 10)
        ex8("deadline", "2100-01-01", "--student", "student-06")
        for n in (4, 5, 6):
            students[n].submit(SOLVED, answers=answers(n))
        ex8("override", "student-01", "q1=5", "q2=0")
        ex8("override", "student-02", "q1=0", "q2=3")
        ex8("override", "student-03", "q1=3", "q2=4")
        ex8("grade", "--config", config(4, 6))
        for student in ("student-02", "student-03"):
            ex8("override", student, "--reason", "The marks stand")
        for n in (4, 5, 6, 7):
            student = f"student-{n:02}"
            assistant.fill("mark", question="q1", student=student, tick="0", reason="One of two").raise_for_status()
            assistant.fill("mark", question="q2", student=student, points="5").raise_for_status()
        wait_until(lambda: platform.scores)
        time.sleep(1)
    ex8("assign", "student-07", "student-07", "student-09")
    Path("passwords.json").write_text(json.dumps(passwords, indent=1) + "\n")


FINER_DIAGNOSIS = """

def is_a_longest_row(got, lengths):
    if got not in range(len(lengths[0])):
        return "That is not the number of a row."
    return bool(np.isclose(lengths[0][int(got)], lengths[0].max())) or "Another row is longer."


@exercise.function(returns="row")
def longestRow(X):
    return np.argmax(np.linalg.norm(X, axis=1))


longestRow.part(3, "Longest row", 10, test=is_a_longest_row)
longestRow.hints = {"raised-IndexError": "Rows are numbered from 0."}


@longestRow.facts
def row_lengths(X):
    return (np.linalg.norm(X, axis=1),)


@longestRow.cases
def tables(random):
    yield {"X": np.array([[1.0, 0], [3, 4], [4, 3]])}
    yield {"X": random.normal(size=(5, 3)) * [[0.01], [1], [1], [1], [1]]}
    yield Edge("X has one row", "That row is the longest."), {"X": np.ones((1, 2))}


computeCost.traits = {"there is more than one feature": lambda X: X.shape[1] > 1}
computeCost.catalogue(
    [Mistake("cost-absolute", lambda errors: (np.mean(abs(errors)) / 2,), "The errors are not squared.")],
    [Term("the squared errors", lambda errors: (np.mean(errors**2) / 2,))],
    worked=lambda inputs: predict(inputs["X"], inputs["theta"]) - inputs["y"],
)


@computeGradient.show
def as_a_column(name, value):
    return {"slopes": np.reshape(value, (-1, 1))} if name == "grad" else None


@computeGradient.explain
def with_a_reminder(evidence, part):
    return [replace(finding, hint="Try one feature first.") for finding in explain(evidence, part)]


exercise.question("q1", "Step size", 4, ["Says that a large step overshoots", "Says that a small step is slow"])
"""
IMPORTS = """from dataclasses import replace

import numpy as np
from helpers import predict

from ex8.diagnosis.values import explain
from ex8.judging.key import Mistake, Term
from ex8_staff.exercise.definition import Edge, Exercise
"""
LONGEST_ROW = """def longestRow(X):
    row = 0

    ### BEGIN SOLUTION
    row = np.argmax(np.sum(X**2, axis=1))
    ### END SOLUTION

    return row"""


def own():
    ex8("new", "week3")
    os.chdir("week3")
    shutil.copy(Path(__file__).parent / "0002-own/week3/helpers.py", ".")
    definition = edited(
        Path("exercise.py").read_text(),
        "import numpy as np\n\nfrom ex8_staff.exercise.definition import Exercise\n",
        IMPORTS,
        '"Linear regression"',
        '"Linear regression", gives=["helpers.py"], pure=["helpers.predict"]',
    )
    write("exercise.py", definition + FINER_DIAGNOSIS)
    source = nbformat.read("source.ipynb", 4)
    source.cells[-2:-2] = [
        nbformat.v4.new_markdown_cell("## Part 3: Longest row ({points 3} points)", id="row-text"),
        nbformat.v4.new_code_cell(LONGEST_ROW, id="longestRow"),
        nbformat.v4.new_code_cell("grader[3] = longestRow\ngrader.check(3)", id="part3"),
        nbformat.v4.new_markdown_cell("## Question q1: Step size\n\nWhy does it matter?", id="q1-text"),
        nbformat.v4.new_markdown_cell("### BEGIN SOLUTION\nToo large overshoots.\n### END SOLUTION", id="q1"),
    ]
    nbformat.write(source, "source.ipynb")
    ex8("build")
    start = ["import numpy as np\nfrom helpers import predict", "#markdown\n## Question q1: Step size"]
    start.append("#markdown\nA large step jumps over the lowest point.\n\n## Your marks")
    gradient = "def computeGradient(X, y, theta):\n    return (predict(X, theta) - y) @ X / len(y)"
    last_longest = "def longestRow(X):\n    return np.argsort((X**2).sum(axis=1), kind='stable')[-1]"
    save(Path("../class/student-01.ipynb"), [*start, COST, gradient, last_longest])
    shortest = edited(last_longest, "[-1]", "[0]")
    save(Path("../class/student-02.ipynb"), [*start, COST, edited(gradient, " / len(y)", ""), shortest])
    save(Path("../class/student-03.ipynb"), [*start, COST])
    ex8("grade", "../class", "--course", "../course")
    os.chdir("..")
    ex8("override", "student-01", "q1=4")
    ex8("override", "student-02", "q1=2", "2=30", "--reason", "Only the mean is missing")


def keep(scratch, out):
    """Dump the course, without this computer's paths, the LMS's address or the tool's private key."""
    ex8("export", "--to", "csv")
    (out / "week3" if Path("week3").exists() else out).mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect("course/course.db")) as database:
        dump = "\n".join(database.iterdump()) + "\n"
    dump = dump.replace(str(scratch), "/simulated").replace(os.environ["PYTHONPATH"], "/simulated/ex8")
    dump = re.sub(r"http://localhost:\d+", "https://lms.invalid", dump)
    dump = re.sub(r'-----BEGIN PRIVATE KEY-----[^"]+', "a private key was here", dump)
    (out / "course.sql").write_text(dump, encoding="utf-8")
    for name in ("course/grades.csv", "course/tokens.csv", "passwords.json"):
        if Path(name).exists():
            shutil.copy(name, out)
    for name in ("week3/exercise.py", "week3/source.ipynb", "week3/ex8_key.json"):
        if Path(name).exists():
            shutil.copy(name, out / name)


os.environ["LOGNAME"] = "instructor"
for write_course in (canvas, moodle, sections, server, own):
    if write_course.__name__ in sys.argv[2:] or not sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            write_course()
            keep(Path(folder).resolve(), OUT / f"0002-{write_course.__name__}")
