"""ex8 grade and ex8 override, end to end."""

import json
import signal
import subprocess
import sys
import time

import pytest

from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from tests.courses import results_in
from tests.support import (
    COFI,
    EIGHTY,
    EX8,
    GAUSSIAN,
    NEEDS_A_PACKAGE,
    POINTS,
    SOLVED,
    edited,
    ex8,
    notebook,
    outcomes,
    save,
    starting_with,
    table,
)

pytestmark = pytest.mark.usefixtures("sandbox")


def graded(path, folder, *options):
    ex8("grade", path, "--course", folder, *options)
    return table(folder / "grades.csv")


@pytest.mark.parametrize("name", ["answers", "near_misses", "messy"])
def test_the_sample_answers_get_exactly_their_marks(name, sample_answers, tmp_path):
    pytest.importorskip("tomllib")
    script = sample_answers / ("make_folders.py" if name == "messy" else "make_notebooks.py")
    subprocess.run([sys.executable, "-B", script, sample_answers / f"{name}.toml", tmp_path], check=True)
    rows, expected = graded(tmp_path / "class", tmp_path / "course"), table(tmp_path / "expected.csv")
    assert rows.keys() == expected.keys()
    for student, row in rows.items():
        if (row["status"], expected[student].get("may_review")) != ("review", "yes"):
            assert [row[f"part{n}"] for n in POINTS] == [expected[student][f"part{n}"] for n in POINTS], student
            assert row["status"] == "graded"


def test_the_example_class(tmp_path):
    assert list(outcomes(graded(ROOT / "examples/class", tmp_path)).values()) == [
        *[(total, "graded") for total in ("100", "100", "85", "30", "30", "60")],
        ("85", "review"),
        ("", "unreadable"),
    ]


def test_an_unreadable_file_has_a_row_a_cause_and_no_marks(tmp_path):
    contents = {
        "is empty": b"",
        "truncated": notebook(SOLVED).encode()[:300],
        "PDF": b"%PDF-1.7",
        "HTML": b"\n<!DOCTYPE html>",
        "not a notebook": b'{"cells": 3}',
        "or damaged": b'{"a":' + b"[" * 200_000,
        "20,000 lines": notebook(["a = 1;" * 20_001]).encode(),
        "Python script": bytes(range(256)),
    }
    (tmp_path / "class").mkdir()
    for number, content in enumerate(contents.values()):
        (tmp_path / f"class/s-0{number}.ipynb").write_bytes(content)
    for row, cause in zip(graded(tmp_path / "class", tmp_path / "course").values(), contents, strict=True):
        assert (row["status"], row["part1"], row["total"]) == ("unreadable", "", "") and cause in row["note"]


def test_among_several_files_each_part_counts_where_it_is_right_and_doubt_goes_to_review(tmp_path):
    work = tmp_path / "class"
    for name, cells in {
        "a/ex8": EIGHTY, "a/ex8-Copy1": SOLVED, "a/notes": ["x = 1"], "b/one": SOLVED, "b/two": EIGHTY, "c/ex8": EIGHTY,
        "d": ["x = 1"], "e/ex8": SOLVED[:2], "e/Data/draft": [SOLVED[0], COFI], "f": ["1" + "+1" * 100_000, *SOLVED],
    }.items():  # fmt: skip
        save(work / f"{name}.ipynb", cells)
    (work / "c/ex8-Copy2.ipynb").write_text("{")
    rows = graded(work, tmp_path / "course")
    assert "earned by ex8-Copy1.ipynb" in rows["a"]["note"] and "all one student's?" in rows["b"]["note"]
    assert [total + "?" * (status == "review") for total, status in outcomes(rows).values()] == [
        *("100", "100?", "80?", "0?", "85"),
        "100" if sys.version_info >= (3, 11) else "0?",  # so long a sum crashes an older parser
    ]


def test_an_untouched_handout_beside_a_pdf_and_lookalike_names_are_pointed_out(tmp_path):
    work = tmp_path / "class"
    for student in ("s-01", "s-02"):
        save(work / student / "ex8.ipynb").write_bytes((ROOT / "ex8.ipynb").read_bytes())
    (work / "s-02/answers.pdf").write_text("%PDF")
    save(work / "s-02 (1).ipynb")
    rows = graded(work, tmp_path / "course")
    assert outcomes(rows) == {"s-01": ("0", "review"), "s-02": ("0", "review"), "s-02 (1)": ("100", "graded")}
    assert "answers.pdf is a PDF" in rows["s-02"]["note"] and "Is s-02 (1) the same student?" in rows["s-02"]["note"]
    assert "may be the untouched handout" in rows["s-01"]["note"]
    ex8("override", "s-01", "--reason", "Nothing else came", "--course", tmp_path / "course")
    ex8("assign", "s-02 (1)", "s-02", "--course", tmp_path / "course")
    assert outcomes(table(tmp_path / "course/grades.csv")) == {"s-01": ("0", "graded"), "s-02": ("100", "graded")}


def test_only_what_is_new_short_of_a_package_or_out_of_date_is_run(tmp_path, monkeypatch):
    work, folder = tmp_path / "class", tmp_path / "course"
    endless = [SOLVED[0], starting_with(GAUSSIAN, "while True: pass"), *SOLVED[2:]]
    for student, cells in {"s-01": EIGHTY, "s-02": NEEDS_A_PACKAGE, "s-03": endless}.items():
        save(work / f"{student}.ipynb", cells)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS, "time_limit_seconds": 0.2}))
    first = graded(work, folder)
    assert "1 regraded, 2 unchanged" in ex8("grade", work, "--course", folder)
    monkeypatch.setattr("ex8_staff.queue.due._engine_version", lambda: "a newer grader")
    assert "3 regraded" in ex8("grade", work, "--course", folder) and table(folder / "grades.csv") == first


def test_a_refused_command_changes_nothing_and_says_why(tmp_path, monkeypatch):
    before = graded(save(tmp_path / "s-01.ipynb", EIGHTY), folder := tmp_path / "course")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS | {4: 10, 6: 30}}))
    (tmp_path / "empty").mkdir()
    for command, message in (
        (["grade", "empty"], "no submissions"),
        (["override", "s-1", "3=1", "--reason", "x"], "nearest"),
        (["override", "s-01", "3=21", "--reason", "x"], "0 to 20"),
        (["override", "s-01", "3=nan", "--reason", "x"], "0 to 20"),
        (["override", "s-01", "1=1", "9=1", "--reason", "x"], "such as 3=20"),
        (["override", "s-01", "--handed-in", "2027-01-01", "--reason", "x"], "lacks a time"),
        (["assign", "s-1", "s-02"], "nearest: s-01"),
        (["assign", "s-01"], "--undo"),
        (["deadline", "2027-01-01", "--zone", "UTC", "--late-per-day", "nan"], "from 0 to 100"),
        (["deadline", "2027-01-01", "--zone", "UTC", "--late-per-day", "ten"], "takes a number"),
    ):
        assert message in ex8(*command, "--course", folder, succeeds=False)
    ex8("export", "--to", "csv", "--course", folder)
    assert table(folder / "grades.csv") == before


def test_notebooks_of_one_name_graded_one_by_one_stay_apart(tmp_path):
    graded(save(tmp_path / "s-01/ex8.ipynb"), tmp_path / "course")
    rows = graded(save(tmp_path / "s-02/ex8.ipynb", EIGHTY), tmp_path / "course")
    assert outcomes(rows) == {"s-01": ("100", "graded"), "s-02": ("80", "graded")}


def test_a_fault_of_ours_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    save(tmp_path / "class/s-01.ipynb")
    with monkeypatch.context() as patch:
        patch.setattr("ex8_staff.grading.trial.Trial.documents", lambda trial: 1 / 0)
        assert outcomes(graded(tmp_path / "class", tmp_path / "course")) == {"s-01": ("", "review")}
    assert outcomes(graded(tmp_path / "class", tmp_path / "course")) == {"s-01": ("100", "graded")}


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits "ignore"


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_after_an_interruption_the_same_command_finishes(stop, tmp_path):
    work, folder = tmp_path / "class", tmp_path / "course"
    for number in range(24):
        save(work / f"s-{number:02}.ipynb", ["__import__('time').sleep(0.15)", *SOLVED])
    with Course(folder, create=True) as course:
        process = subprocess.Popen(
            [EX8, "grade", work, "--course", folder], stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
        )
        while len(results_in(course)) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
        done = len(results_in(course))
    said = ex8("grade", work, "--course", folder)
    assert 2 <= done < 24 and f"{done} unchanged" in said and f"{24 - done} new" in said
    assert set(outcomes(table(folder / "grades.csv")).values()) == {("100", "graded")}


def test_pages_lead_from_a_mistake_to_the_code_and_keep_text_as_text(tmp_path, page):
    work, folder = tmp_path / "class", tmp_path / "course"
    hostile = starting_with(edited(COFI, ") * R", ")"), "'</pre><img src=x onerror=alert(1)>'")
    output = {"output_type": "stream", "name": "stdout", "text": "token-in-output"}
    work.mkdir()
    for name in ("=1+1", "<b>s#02", "s-03", "S-03"):
        (work / f"{name}.ipynb").write_text(notebook([*SOLVED[:3], hostile], [output]))
    save(work / "s-05.ipynb", EIGHTY)
    assert "'=1+1" in graded(work, folder)
    assert len({path.name.lower() for path in (folder / "feedback").iterdir()}) == 5
    assert not any(b"token-in-output" in path.read_bytes() for path in folder.rglob("*") if path.is_file())

    page.goto((folder / "report.html").as_uri())
    top = page.locator(".mistake").first
    assert "4 students · Unrated entries are counted" in top.inner_text()
    top.locator("summary").first.click()
    top.get_by_text("<b>s#02").first.click()
    assert "<img src=x" in top.inner_text() and page.locator("img").count() == 0
    top.get_by_role("link", name="<b>s#02").click()
    assert (
        page.inner_text("h1") == "<b>s#02"
        and "30 of 100" in page.inner_text("body")
        and page.locator("td b[style]").count()
    )


def test_a_reader_that_stops_early_gets_no_error(tmp_path):
    command = [EX8, "grade", save(tmp_path / "s-01.ipynb"), "--course", tmp_path / "course"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert table(tmp_path / "course/grades.csv")["s-01"]["total"] == "100"
