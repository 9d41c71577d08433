"""Gradescope's score, from a result and its metadata. test_install.py runs the zip itself."""

import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import datetime, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ex8.judging.verdict import Verdict
from ex8_staff.gradescope.earlier import failure
from ex8_staff.gradescope.scoring import results
from ex8_staff.grading.marker import our_fault
from ex8_staff.marks import rule
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.model.lateness import DAY, Deadline, iso_time, timing
from ex8_staff.model.records import GraderDoubt, Label, Result, ResultSummary, Submission
from tests.released import STORED
from tests.support import NEEDS_A_PACKAGE, POINTS, SOLVED, ex8, mark_files, standard

DUE = {"assignment": {"due_date": "2027-03-15T23:00:00.000000-07:00"}, "created_at": "2027-03-17T01:00:00.5-07:00"}
ON_TIME_80 = {"previous_submissions": [{"score": "80.0"}, {"score": None, "autograder_error": True}]}
BY_PART = {"tests": [{"number": str(part), "score": POINTS[part], "max_score": POINTS[part]} for part in (1, 2, 3, 4)]}


@pytest.mark.parametrize(
    ("metadata", "course", "score"),
    [
        ({}, None, 100),
        (DUE | ON_TIME_80, None, 80),
        (DUE | ON_TIME_80, Deadline(0, late_per_day=5), 90),
        (DUE | ON_TIME_80, Deadline(0, late_per_day=5, grace_days=2), 100),
        (DUE | {"users": [{"assignment": {"due_date": "2027-03-18T00:00:00Z"}}]}, None, 100),
        (DUE | {"previous_submissions": [{"score": 80, "results": BY_PART}]}, Deadline(0, late_per_day=25), 90),
    ],
)
def test_the_late_policy_holds_and_the_best_counts(metadata, course, score, sandbox):
    result = mark_files({"ex8.ipynb": SOLVED}, sandbox)
    assert results(result, POINTS, metadata, course)["score"] == score


def test_a_fault_of_ours_takes_nothing_away():
    content = results(our_fault(OSError(), standard()), POINTS, ON_TIME_80, None)
    assert content["score"] == 80 and "our fault" in content["output"]


DUE_AT = datetime(2027, 3, 15, tzinfo=timezone.utc).timestamp()
PDF = Result(doubts=[GraderDoubt(list(POINTS), "ex8.pdf is a PDF, not a notebook.")])
TENTH = {part: worth / 10 for part, worth in POINTS.items()}


def passing(*parts):
    return Result([Verdict(part, "passed" if part in parts else "wrong", POINTS[part]) for part in POINTS])


class Gradescope:
    """One student's submissions. As in Gradescope's documentation, only the latest comes back with its results."""

    def __init__(self, policy=None):
        self.previous, self.points, self.due, self.policy = [], POINTS, DUE_AT, policy
        self.now = DUE_AT - DAY

    def metadata(self):
        self.now += 60
        dates = {"created_at": iso_time(self.now), "assignment": {"due_date": iso_time(self.due)}}
        return dates | {"previous_submissions": self.previous}

    def keep(self, content):
        """None stands for a result that Gradescope lost."""
        for submission in self.previous:
            submission.pop("results", None)
        submission = {"submission_time": iso_time(self.now), "score": None, "autograder_error": not content}
        if content:
            submission |= {"score": str(content["score"]), "results": json.loads(json.dumps(content))}
        self.previous.append(submission)
        return content

    def submit(self, result):
        verdicts = [replace(v, worth=self.points[v.part]) for v in result.verdicts if v.part in self.points]
        return self.keep(results(replace(result, verdicts=verdicts), self.points, self.metadata(), self.policy))

    def fail_to_start(self):
        return self.keep(failure({str(part): worth for part, worth in self.points.items()}, self.metadata()))

    def lose_a_result(self):
        self.metadata()
        self.keep(None)


def test_parts_add_up_across_an_unreadable_file(sandbox):
    gradescope = Gradescope()
    assert gradescope.submit(mark_files({"ex8.ipynb": SOLVED[:3]}, sandbox))["score"] == 30
    pdf = gradescope.submit(mark_files({"ex8.pdf": "%PDF"}, sandbox))
    assert pdf["score"] == 30 and "is a PDF" in pdf["output"]
    assert gradescope.submit(mark_files({"ex8.ipynb": [SOLVED[0], SOLVED[3]]}, sandbox))["score"] == 100


def test_lowered_points_apply_to_earlier_work():
    gradescope = Gradescope()
    gradescope.submit(passing(1, 2))
    gradescope.points = TENTH
    assert gradescope.fail_to_start()["score"] == 3
    assert gradescope.submit(PDF)["score"] == 3
    assert gradescope.submit(passing(3, 4, 5, 6))["score"] == 10


def test_a_later_due_date_applies_to_earlier_work():
    gradescope = Gradescope()
    gradescope.now += 2 * DAY
    late = gradescope.submit(passing(1, 2))
    assert late["score"] == 0 and "not counted" in late["output"]
    gradescope.due += 7 * DAY
    assert gradescope.submit(passing(3))["score"] == 50


def test_what_would_go_to_review_is_said_until_it_cannot_matter(sandbox):
    gradescope = Gradescope()
    for result in (mark_files({"ex8.ipynb": NEEDS_A_PACKAGE}, sandbox), passing()):
        content = gradescope.submit(result)
        assert content["score"] == 85
        assert "cannot hold a mark for review" in content["output"] and "'absent'" in content["output"]
    assert "review" not in gradescope.submit(passing(1))["output"]


def flags(content):
    return [test for test in content.get("tests", []) if test["visibility"] == "hidden"]


def test_what_would_go_to_review_is_flagged_to_staff_with_no_points_until_it_cannot_matter(sandbox):
    gradescope = Gradescope()
    for result in (mark_files({"ex8.ipynb": NEEDS_A_PACKAGE}, sandbox), passing()):
        [flag] = flags(gradescope.submit(result))
        assert (flag["name"], flag["status"]) == ("Needs review", "failed")
        assert "Part 1" in flag["output"] and "'absent'" in flag["output"]
        assert flag.keys().isdisjoint(["score", "max_score"])
    assert not flags(gradescope.submit(passing(1)))


def test_a_submission_that_the_autograder_could_not_start_on_is_flagged_to_staff():
    [flag] = flags(Gradescope().fail_to_start())
    assert "our fault" in flag["output"]


def test_after_gradescope_loses_a_result_the_total_stands_and_follows_the_points():
    gradescope = Gradescope()
    gradescope.submit(passing(3, 4))
    gradescope.lose_a_result()
    content = gradescope.submit(passing(1))
    assert content["score"] == 50 and "no longer says which parts" in content["output"]
    gradescope.points = TENTH
    assert gradescope.submit(PDF)["score"] == 5
    assert gradescope.submit(passing(2, 3, 4))["score"] == 8


def test_a_bare_score_from_before_the_points_were_lowered_stays_within_them():
    assert results(PDF, TENTH, ON_TIME_80, None)["score"] == 10


@pytest.fixture
def begun_on_the_release():
    """Parts 1 and 2 on time, then part 3 a day late at 10% a day, as b5e87ef marked them."""
    gradescope = Gradescope(Deadline(0, late_per_day=10))
    gradescope.previous = json.loads((STORED / "gradescope-2.0.0.json").read_text())
    gradescope.now = DUE_AT + DAY / 2
    return gradescope


def test_the_releases_results_keep_counting(begun_on_the_release):
    assert begun_on_the_release.fail_to_start()["score"] == 48
    assert begun_on_the_release.submit(PDF)["score"] == 48
    assert begun_on_the_release.submit(passing(4))["score"] == 48 + 27


def test_the_releases_results_follow_the_points_and_the_due_date(begun_on_the_release):
    begun_on_the_release.points = TENTH
    assert begun_on_the_release.submit(PDF)["score"] == 4.8
    begun_on_the_release.due += DAY
    assert begun_on_the_release.submit(PDF)["score"] == 5


RESULTS = st.sets(st.sampled_from(list(POINTS))).map(lambda parts: passing(*parts))
FAULTS = st.sampled_from([PDF, our_fault(OSError(), standard()), "fails to start"])
WORTHS = st.dictionaries(st.sampled_from(list(POINTS)), st.sampled_from([0.5, 3, 15, 40]), min_size=1)
POLICIES = st.builds(Deadline, st.just(0), late_per_day=st.sampled_from([None, 0, 15]), grace_days=st.integers(0, 1))
CHANGES = st.none() | st.tuples(WORTHS, st.integers(-2, 4), POLICIES)


@settings(max_examples=150)
@given(st.lists(st.tuples(RESULTS | FAULTS, st.integers(0, 30), CHANGES), min_size=1, max_size=7))
def test_any_sequence_of_submissions_gets_the_courses_total(steps):
    gradescope, stored = Gradescope(), []
    for result, hours_later, change in steps:
        gradescope.now += hours_later * 3600
        if change:
            gradescope.points, days, gradescope.policy = change
            gradescope.due = DUE_AT + days * DAY
        if result == "fails to start":
            assert gradescope.fail_to_start()["score"] <= sum(gradescope.points.values())
            continue
        score = gradescope.submit(result)["score"]

        statuses = {verdict.part: verdict.status for verdict in result.verdicts if verdict.part in gradescope.points}
        stored.append((iso_time(gradescope.now), statuses))
        deadline = replace(gradescope.policy or Deadline(0), at=gradescope.due)
        entries = [
            HandIn(
                Submission(n, Label("student-01", handed_in=time)),
                [ResultSummary(n, statuses)],
                timing([time], deadline),
            )
            for n, (time, statuses) in enumerate(stored)
        ]
        in_a_course = rule.mark(entries, [], gradescope.points, [])
        assert score == pytest.approx(sum(points or 0 for points in in_a_course.points.values()))


def test_the_zips_last_resort_carries_the_parts_on_with_no_packages(tmp_path):
    ex8("gradescope", "--out", tmp_path / "autograder.zip", "--course", tmp_path / "no course")
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(tmp_path / "source")
    gradescope = Gradescope()
    gradescope.submit(passing(1, 2))
    (tmp_path / "submission_metadata.json").write_text(json.dumps(gradescope.metadata()))
    printed = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "source/earlier.py", tmp_path])
    assert gradescope.keep(json.loads(printed))["score"] == 30
    assert gradescope.submit(passing(3, 4, 5, 6))["score"] == 100


def test_the_autograder_needs_no_package_that_its_zip_leaves_out():
    left_out = ["sqlalchemy", "alembic", "argon2", "click", "fastapi", "nbgrader", "uvicorn"]
    code = f"import sys; sys.modules.update(dict.fromkeys({left_out})); import ex8_staff.gradescope.run"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
