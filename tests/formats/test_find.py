"""Whose files are whose, in the layouts that instructors have."""

from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8_staff.formats.submissions import files, zips
from ex8_staff.formats.submissions.find import find_submissions
from ex8_staff.formats.submissions.layout import CourseFacts
from ex8_staff.formats.submissions.read import read_work
from tests.support import FOLDER, SOLVED, notebook, zipped

WORK = notebook(SOLVED)
HANDOUT = [
    "ex8/ex8.ipynb",
    "ex8/utils.py",
    "ex8/run.py",
    "ex8/ex8/grader.py",
    "ex8/Data/practice/movie_ids.txt",
    "ex8/.venv/a.py",
]
LAYOUTS = {
    "flat": (
        ["s-01.ipynb", "S-01.ipynb", "s.02", "s.03", "s-04.py", "s-04.pdf", "utils.py"],
        {"s-01": 1, "S-01": 1, "s.02": 1, "s.03": 1, "s-04": 2},
    ),
    "downloads": (["ex8.ipynb", "ex8 (1).ipynb"], {"ex8": 1, "ex8 (1)": 1}),
    "folders": (
        ["s-01/ex8.ipynb", "s-01/draft.ipynb", "s-02/a/b/c.ipynb", "s-03/.ipynb_checkpoints/x.ipynb"],
        {"s-01": -2, "s-02": 1, "s-03": 1},
    ),
    "copies": (
        ["s-01/ex8.ipynb", "s-01/ex8-Copy1.ipynb", "s-01/s-01.ipynb", "s-01/lib/mine.py", "s-02/a.ipynb", "s-02/a.py"],
        {"s-01": 4, "s-02": 2},
    ),
    "versions beside a plain folder": (
        ["s-01/a.ipynb", "s-01/b.ipynb", "s-01/c.ipynb", "s-02/v1/ex8.ipynb", "s-02/v2/ex8.ipynb", "s-03/ex8.ipynb"],
        {"s-01": -3, "s-02": -2, "s-03": 1},
    ),
    "a section with an unnamed notebook": (
        ["mon/ex8.ipynb", "mon/1.ipynb", "mon/2.ipynb", "tue/1.ipynb", "tue/2.py"],
        {"mon": -3, "tue": -2},
    ),
    "a section of one": (
        ["mon/1.ipynb", "mon/2.ipynb", "mon/3.ipynb", "tue/1.ipynb", "tue/2.ipynb", "tue/3.ipynb", "fri/1.ipynb"],
        dict.fromkeys(["mon/1", "mon/2", "mon/3", "tue/1", "tue/2", "tue/3", "fri/1"], 1),
    ),
    "loose checkpoints": (
        ["s-01.ipynb", "s-02.ipynb", ".ipynb_checkpoints/s-01-checkpoint.ipynb"],
        {"s-01": 2, "s-02": 1},
    ),
    "one user like canvas": (["lab_8_1001_a.ipynb", "lab_8_1002_b.ipynb"], {"lab_8": -2}),
    "one folder": (["s-01/ex8.ipynb"], {"s-01": 1}),
    "wrapped": (["term/s-01.ipynb", "term/s-02.ipynb", "__MACOSX/term/._s-01.ipynb"], {"s-01": 1, "s-02": 1}),
    "nbgrader": (
        ["submitted/s-01/ex8/ex8.ipynb", "submitted/s-01/ex8/timestamp.txt", "source/ex8/ex8.ipynb"],
        {"s-01": 1},
    ),
    "sections": (
        ["mon/s-01/ex8.ipynb", "mon/s-02/ex8.ipynb", "tue/s-01.ipynb", "tue/s-03.ipynb", "tue/s-04.ipynb"],
        dict.fromkeys(["mon/s-01", "mon/s-02", "tue/s-01", "tue/s-03", "tue/s-04"], 1),
    ),
    "canvas": (
        ["same_11_901_ex8.ipynb", "same_11_902_ex8-1.ipynb", "same_LATE_12_903_my_ex8.ipynb", "LATE_anon_5_904_x.py"],
        {"same_11": 2, "same_12": 1, "anon_5": 1},
    ),
    "like canvas": (
        ["lab_8_1001_a.ipynb", "lab_8_1002_b.ipynb", "ml_2026_11_c.ipynb", "ml_2026_12_d.ipynb"],
        dict.fromkeys(["lab_8_1001_a", "lab_8_1002_b", "ml_2026_11_c", "ml_2026_12_d"], 1),
    ),
    "moodle": (
        [
            "Sáme_7_assignsubmission_file/ex8.ipynb",
            "Sáme_8_assignsubmission_file_/ex8.ipynb",
            "B_9_assignsubmission_file_ex8.ipynb",
            "B_9_assignsubmission_onlinetext_x.html",
        ],
        {"Sáme_7": 1, "Sáme_8": 1, "B_9": 2},
    ),
    "handout": (HANDOUT, {"student-09": 2}),
    "lone notebook": (["ex8.ipynb"], {"student-09": 1}),
}


def found(path):
    """The work under each name."""
    with ExitStack() as resources:
        submissions = find_submissions(path, None, resources, CourseFacts(FOLDER))
        return {submission.label.name: read_work(submission.files, "ex8") for submission in submissions}


def counts(path):
    """How many files each name has. It is negative where they may be several people's."""
    by_name = {}
    with ExitStack() as resources:
        for submission in find_submissions(path, None, resources, CourseFacts(FOLDER)):
            count = len(submission.files)
            by_name[submission.label.name] = -count if "\n" in submission.names_inside else count
    return by_name


@pytest.mark.parametrize(("names", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_as_folders_and_as_zips(names, expected, tmp_path):
    for name in names:
        path = tmp_path / "student-09" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(WORK)
    (tmp_path / "student-09.zip").write_bytes(zipped(dict.fromkeys(names, WORK)))
    assert counts(tmp_path / "student-09") == counts(tmp_path / "student-09.zip") == expected


def test_a_zip_of_the_handout_inside_a_canvas_zip(tmp_path):
    inner = zipped(dict.fromkeys(HANDOUT, WORK))
    (tmp_path / "all.zip").write_bytes(zipped({"a_1_11_ex8.zip": inner, "b_2_12_ex8.zip": inner[:-30]}))
    work = found(tmp_path / "all.zip")
    assert list(work["a_1"].notebooks) == ["ex8.zip/ex8/ex8.ipynb", "ex8.zip/ex8/utils.py"]
    assert work["b_2"].problems == ["ex8.zip is not a zip, or is damaged"]


@given(
    st.sets(st.text("ab8_-. é(1)", min_size=1, max_size=8).filter(lambda name: name[0] != "."), min_size=2, max_size=6)
)
def test_a_flat_class_never_merges(tmp_path_factory, stems):
    path = tmp_path_factory.mktemp("flat") / "class.zip"
    path.write_bytes(zipped({f"{stem}.ipynb": WORK for stem in stems}))
    assert set(found(path)) == stems


def test_limits_and_escaping_paths(tmp_path, monkeypatch):
    monkeypatch.setattr(zips, "MAX_FILE", files.MB)
    monkeypatch.setattr(zips, "MAX_EXPANSION", 2 * files.MB)
    nested = zipped({"ex8.ipynb": WORK})
    for _ in range(3):
        nested = zipped({"ex8.zip": nested})
    bomb = zipped({f"{n}.ipynb": " " * 900_000 for n in range(3)})
    entries = {
        "big.ipynb": " " * 2 * files.MB,
        "nested.zip": nested,
        "bomb.zip": bomb,
        "../../up.ipynb": WORK,
        "/root.ipynb": WORK,
    }
    (tmp_path / "class.zip").write_bytes(zipped(entries))
    work = found(tmp_path / "class.zip")
    assert work["up"].notebooks
    assert work["root"].notebooks
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]
    for student, cause in {"big": "limit of 1 MB", "nested": "zips deep", "bomb": "expands to more"}.items():
        assert cause in work[student].problems[0]


def test_in_a_flat_class_a_helper_goes_to_its_one_importer_and_answers_go_to_nobody_else(tmp_path):
    contents = {
        "s1.ipynb": notebook(["import helper", *SOLVED]),
        "s2.ipynb": notebook(["from s3 import *"]),
        "helper.py": "HALF = 0.5",
        "s3.py": SOLVED[1],
    }
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    assert {name: list(work.scripts) for name, work in found(tmp_path).items()} == {
        "s1": ["helper.py"],
        "s2": [],
        "s3": ["s3.py"],
    }


def test_a_link_to_a_classmates_work_is_not_followed(tmp_path):
    (tmp_path / "s-01.ipynb").write_text(WORK)
    (tmp_path / "s-02.ipynb").symlink_to(tmp_path / "s-01.ipynb")
    assert "is a link" in found(tmp_path)["s-02"].problems[0]
