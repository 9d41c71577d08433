"""ex8 grade and ex8 override, end to end."""

import json
import signal
import subprocess
import sys
import time

import pytest

from ex8_staff.course.files import fingerprints
from ex8_staff.course.store import Course
from ex8_staff.paths import ROOT
from tests.support import COFI, EIGHTY, EX8, GAUSSIAN, POINTS, SOLVED, edited, ex8, notebook, save, starting_with, table

pytestmark = pytest.mark.usefixtures("sandbox")


def graded(path, folder, *options):
    ex8("grade", path, "--course", folder, *options)
    return table(folder / "grades.csv")


def outcomes(rows):
    return {student: (row["total"], row["status"]) for student, row in rows.items()}


def test_the_sample_answers_get_exactly_their_marks(sample_answers, tmp_path):
    pytest.importorskip("tomllib")
    subprocess.run(
        [sys.executable, "-B", sample_answers / "make_notebooks.py", sample_answers / "answers.toml", tmp_path],
        check=True,
    )
    rows, expected = graded(tmp_path / "class", tmp_path / "course"), table(tmp_path / "expected.csv")
    assert rows.keys() == expected.keys()
    for student, row in rows.items():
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


def test_among_several_files_the_choice_is_stated_and_doubt_goes_to_review(tmp_path):
    work = tmp_path / "class"
    for name, cells in {
        "a/ex8": EIGHTY, "a/ex8-Copy1": SOLVED, "b/one": SOLVED, "b/two": EIGHTY, "c/ex8": EIGHTY, "d": ["x = 1"],
        "e/ex8": SOLVED[:2], "e/draft": [SOLVED[0], COFI], "f": [*SOLVED, "1" + "+1" * 100_000],
    }.items():  # fmt: skip
        save(work / f"{name}.ipynb", cells)
    (work / "c/ex8-final.ipynb").write_text("{")
    rows = graded(work, tmp_path / "course")
    assert "earned by a/ex8-Copy1.ipynb" in rows["a"]["note"] and "different students" in rows["b"]["note"]
    assert list(outcomes(rows).values()) == [
        ("100", "graded"),
        *((n, "review") for n in ("100", "80", "0")),
        ("85", "graded"),
        ("100", "graded"),
    ]


def test_an_untouched_handout_beside_a_pdf_and_lookalike_names_are_pointed_out(tmp_path):
    work = tmp_path / "class"
    for student in ("s-01", "s-02"):
        save(work / student / "ex8.ipynb").write_bytes((ROOT / "ex8.ipynb").read_bytes())
    (work / "s-02/answers.pdf").write_text("%PDF")
    save(work / "s-02 (1).ipynb")
    rows = graded(work, tmp_path / "course")
    assert outcomes(rows) == {"s-01": ("0", "graded"), "s-02": ("0", "review"), "s-02 (1)": ("100", "graded")}
    assert "answers.pdf is a PDF" in rows["s-02"]["note"] and "Kept apart from s-02" in rows["s-02 (1)"]["note"]


def test_regrading_replaces_only_what_changed_and_overrides_survive(tmp_path, folder, monkeypatch):
    work = tmp_path / "class"
    for student in ("s-01", "s-02"):
        save(work / f"{student}.ipynb", EIGHTY)
    first = graded(work, folder)
    assert "2 unchanged" in ex8("grade", work, "--course", folder) and graded(work, folder, "--again") == first

    ex8("override", "S-01", "5=7,5", "--reason", "Right on paper", "--course", folder)
    save(work / "s-01.ipynb", EIGHTY[:1] + EIGHTY[2:])
    assert "1 regraded" in ex8("grade", work, "--course", folder)
    row = table(folder / "grades.csv")["s-01"]
    assert (
        row["total"] == "72.5"
        and "Right on paper" in row["note"]
        and "earlier file under this name scored 80" in row["note"]
    )
    ex8("override", "s-01", "5=auto", "--reason", "Withdrawn", "--course", folder)
    assert table(folder / "grades.csv")["s-01"]["total"] == "65"

    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS | {4: 10, 6: 30}}))
    (tmp_path / "empty").mkdir()
    assert "no submissions" in ex8("grade", "empty", "--course", folder, succeeds=False)
    ex8("override", "s-01", "4=25", "--reason", "Nearly", "--course", folder)
    said = ex8("grade", work, "--course", folder)
    assert "2 regraded" in said and "The points change" in said and "s-01 (review)" in said
    assert table(folder / "grades.csv")["s-02"]["total"] == "60"
    for slip, message in (
        (["s-1", "3=1"], "nearest"),
        (["s-01", "3=21"], "0 to 20"),
        (["s-01", "3=nan"], "0 to 20"),
        (["s-01", "9=1"], "such as 3=20"),
    ):
        assert message in ex8("override", *slip, "--reason", "x", "--course", folder, succeeds=False)


def test_accepting_a_review_holds_until_the_work_changes(tmp_path):
    work, folder = tmp_path / "class", tmp_path / "course"
    save(work / "s-01.ipynb", [SOLVED[0], *SOLVED[2:], starting_with(GAUSSIAN, "import absent")])
    assert outcomes(graded(work, folder)) == {"s-01": ("85", "review")}
    ex8("override", "s-01", "--reason", "Packages were not allowed", "--course", folder)
    assert outcomes(graded(work, folder)) == {"s-01": ("85", "graded")}
    save(work / "s-01.ipynb", [*SOLVED[:3], starting_with(COFI, "import absent")])
    assert outcomes(graded(work, folder)) == {"s-01": ("30", "review")}


def test_notebooks_of_one_name_graded_one_by_one_stay_apart(tmp_path):
    graded(save(tmp_path / "s-01/ex8.ipynb"), tmp_path / "course")
    rows = graded(save(tmp_path / "s-02/ex8.ipynb", EIGHTY), tmp_path / "course")
    assert outcomes(rows) == {"s-01": ("100", "graded"), "s-02": ("80", "graded")}


def test_a_fault_of_ours_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    save(tmp_path / "class/s-01.ipynb")
    with monkeypatch.context() as patch:
        patch.setattr("ex8_staff.grading.marker.documents", lambda work: 1 / 0)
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
        while len(fingerprints(course)) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
        done = len(fingerprints(course))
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
        page.inner_text("h1") == "<b>s#02" and "30 of 100" in page.inner_text("body") and page.locator("mark").count()
    )
