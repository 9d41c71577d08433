"""term.csv, and when it has a total."""

import nbformat

from tests.support import ex8, table

ANSWER = "def computeCost(X, y, theta):\n    return 1.0"


def written(term, *options):
    said = ex8("export", "--to", "term", "--out", "term.csv", *options)
    return said, table(term.with_name("term.csv"))


def hand_in(term, name, *options):
    path = term.with_name("work") / name
    path.parent.mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(ANSWER)]), path)
    ex8("grade", "work", *options)


def test_a_missed_assignment_adds_nothing_and_one_in_review_leaves_no_total(term):
    said = ex8("export", "--to", "term")
    assert (term / "term.csv").read_text().splitlines() == [
        "student,week1,week10,total",
        "'=1+1,,,",
        "student-01,100,10.5,110.5",
        "student-02,40,,40",
        "student-03,,60,",
    ]
    assert "week1 (under review, so no total): student-03." in said
    assert "week10 (no work, which adds nothing to the total): =1+1 and student-02." in said


def test_there_is_no_total_until_the_students_own_deadline_has_passed(term):
    ex8("deadline", "2020-01-01", "--zone", "UTC", "--assignment", "week10")
    assert written(term)[1]["student-02"]["total"] == "40"
    ex8("deadline", "2199-01-01", "--student", "student-02", "--assignment", "week10")
    said, rows = written(term)
    assert rows["student-02"]["total"] == ""
    assert "not yet due, so no total): student-02." in said


def test_work_that_waits_to_be_assigned_may_be_a_missing_students(term):
    hand_in(term, "homework.ipynb", "--assignment", "week10")
    assert written(term)[1]["student-02"]["total"] == ""
    ex8("assign", "homework", "--nobody", "--assignment", "week10")
    assert written(term)[1]["student-02"]["total"] == "40"


def test_a_section_gets_a_file_of_its_own(term):
    assert list(written(term, "--section", "A")[1]) == ["student-01", "student-02"]
    assert "--out" in ex8("export", "--to", "term", "--section", "A", succeeds=False)
    assert "no section 'Z'" in ex8("export", "--to", "term", "--section", "Z", "--out", "z.csv", succeeds=False)
