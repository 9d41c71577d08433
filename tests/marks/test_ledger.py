"""Whose work, and which work, counts: from the commands to grades.csv and the pages, on each database."""

import json
import re

import pytest

from ex8_staff.paths import ROOT
from tests.slips import NO_HALF
from tests.support import (
    COFI,
    EIGHTY,
    GAUSSIAN,
    NEEDS_A_PACKAGE,
    POINTS,
    SOLVED,
    edited,
    ex8,
    starting_with,
)
from tests.visitors import enrolled

pytestmark = pytest.mark.usefixtures("sandbox")
BLANK = json.loads((ROOT / "ex8.ipynb").read_bytes())
BLANK = ["".join(cell["source"]) for cell in BLANK["cells"] if cell["cell_type"] == "code"]
WORKSHEET = 'Identifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade","Last modified (submission)"\n'


def page(folder, student):
    return (folder / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def signed(cells, mark):
    return [*cells[:3], starting_with(cells[3], f"{mark} = 0")]


def test_a_blank_resubmission_takes_nothing_away_and_is_not_what_the_page_shows(run, hand_in, folder):
    run("grade", hand_in("class", {"student-01.ipynb": signed(SOLVED, "the_good_one")}))
    assert run("grade", hand_in("class", {"student-01.ipynb": BLANK})) == {"student-01": ("100", "graded")}
    assert "the_good_one" in page(folder, "student-01") and "not attempted" not in page(folder, "student-01")


def test_an_old_download_after_a_newer_one_changes_nothing(run, hand_in):
    newer = run("grade", hand_in("new.zip", {"a_101_2_ex8-1.ipynb": SOLVED, "b_102_3_ex8.ipynb": EIGHTY}))
    older = hand_in("old.zip", {"a_101_1_ex8.ipynb": EIGHTY, "b_102_3_ex8.ipynb": EIGHTY})
    assert run("grade", older) == newer == {"a_101": ("100", "graded"), "b_102": ("80", "graded")}
    assert "1 new, 1 unchanged" in run.said


def test_namesakes_from_two_folders_are_one_question_and_sections_answer_it(run, hand_in, folder):
    monday = hand_in("monday", {"student-01.ipynb": signed(SOLVED, "of_monday")})
    friday = hand_in("friday", {"student-01.ipynb": EIGHTY})
    run("grade", monday)
    assert run("grade", friday) == {"student-01": ("100", "review")}
    assert "friday" in run.said and "a section of its own" in run.said and "of_monday" not in page(folder, "student-01")
    run("grade", monday, "--section", "mon")
    assert run("grade", friday, "--section", "fri") == {
        "fri/student-01": ("80", "graded"),
        "mon/student-01": ("100", "graded"),
    }
    assert len(list((folder / "feedback").iterdir())) == 2


@pytest.mark.parametrize("names", [("1", "2", "3"), ("final", "test", "new")])
def test_folders_of_several_students_get_a_row_each_whatever_their_names(names, run, hand_in, folder):
    work = {names[0]: signed(SOLVED, "the_best"), names[1]: EIGHTY, names[2]: EIGHTY}
    rows = run("grade", hand_in("all", {f"{s}/{n}.ipynb": cells for s in ("mon", "tue") for n, cells in work.items()}))
    assert rows == {f"{s}/{n}": ("100" if n == names[0] else "80", "graded") for s in ("mon", "tue") for n in names}
    assert sum("the_best" in path.read_text(encoding="utf-8") for path in (folder / "feedback").iterdir()) == 2


def test_a_doubtful_folder_is_one_question_with_two_answers(run, hand_in, folder):
    pair = {"1.ipynb": signed(SOLVED, "whose"), "2.ipynb": signed(SOLVED, "whose")}
    work = hand_in("all", {f"{name}/{file}": cells for name in ("one", "two") for file, cells in pair.items()})
    assert run("grade", work) == dict.fromkeys(["one", "two"], ("100", "review"))
    assert "whose" not in page(folder, "one") and "100" not in page(folder, "one").partition("<body>")[2]
    run("override", "one", "--reason", "Both are theirs")
    expected = dict.fromkeys(["one", "two/1", "two/2"], ("100", "graded"))
    assert run("grade", work / "two", "--section", "two") == expected and "whose" in page(folder, "one")
    assert run("grade", hand_in("all", {"two/3.ipynb": EIGHTY})) == expected | {"two/3": ("80", "graded")}


@pytest.mark.parametrize("roster_first", [True, False])
def test_work_that_the_roster_does_not_place_waits_and_invents_nobody(roster_first, run, hand_in, folder):
    work = hand_in("class", {"STUDENT-01/a.ipynb": EIGHTY, "STUDENT-01/b.ipynb": SOLVED, "studnet-02.ipynb": EIGHTY})
    enrolled(folder, 3) if roster_first else run("grade", work)
    run("grade", work) if roster_first else enrolled(folder, 3)
    waiting = {"student-01": ("100", "graded"), "student-02": ("", "missing"), "student-03": ("", "missing")}
    assert run("export", "--to", "csv") == waiting and "studnet-02 matches no id" in run.said
    assert "Is it student-02's?" in run.said and "studnet-02" in (folder / "report.html").read_text(encoding="utf-8")
    assert "no student 'student-9'" in ex8("assign", "studnet-02", "student-9", "--course", folder, succeeds=False)
    both = dict.fromkeys(["student-02", "student-03"], ("80", "graded"))
    assert run("assign", "studnet-02", "student-02", "student-03") == waiting | both
    assert run("assign", "studnet-02", "--undo") == waiting and "counts for nobody" in run.said
    assert run("assign", "studnet-02", "--nobody") == waiting and "counts for nobody" not in run.said


def test_an_override_survives_regrading_and_better_work_raises_a_review(run, hand_in, folder):
    wrong = [SOLVED[0], edited(GAUSSIAN, "/ m\n    return", "\n    return"), *SOLVED[2:]]
    run("grade", hand_in("class", {"s.ipynb": wrong}))
    assert run("override", "S", "1=5", "--reason", "Nearly") == run("grade", "--again") == {"s": ("90", "graded")}
    assert re.findall(r"([\d.]+) (?:of|/) 100", page(folder, "s")) == ["90", "90"] and "set by staff" in page(
        folder, "s"
    )
    assert run("grade", hand_in("class", {"s.ipynb": SOLVED})) == {"s": ("90", "review")}
    assert run("override", "s", "--reason", "It was copied") == {"s": ("90", "graded")}
    assert run("override", "s", "1=auto", "--reason", "It was not") == {"s": ("100", "graded")}


def test_an_acceptance_survives_regrading_and_not_later_work_that_beats_it(run, hand_in):
    assert run("grade", hand_in("class", {"s.ipynb": NEEDS_A_PACKAGE})) == {"s": ("85", "review")}
    run("override", "s", "--reason", "Packages were not allowed")
    assert (
        run("grade", "class", "--again")
        == run("grade", hand_in("class", {"s.ipynb": BLANK}))
        == {"s": ("85", "graded")}
    )
    assert run("grade", hand_in("class", {"s.ipynb": SOLVED})) == {"s": ("100", "review")}


def test_an_unreadable_row_can_be_accepted_as_0(run, hand_in):
    assert run("grade", hand_in("class", {"s.ipynb": "%PDF"})) == {"s": ("", "unreadable")}
    assert (
        run("override", "s", "--reason", "Never handed in again") == run("grade", "--again") == {"s": ("0", "graded")}
    )


def test_readable_work_after_an_unreadable_file_says_what_to_decide(run, hand_in):
    run("deadline", "2020-03-15", "--zone", "UTC", "--late-per-day", 10)
    run("grade", hand_in("class", {"s.ipynb": "%PDF"}))
    late = hand_in("late", {"s.ipynb": EIGHTY}) / "s.ipynb"
    assert run("grade", late, "--handed-in", "2020-03-16 09:00") == {"s": ("72", "review")}
    assert "not a notebook. That file was on time, and the work that can be read is late." in run.rows["s"]["note"]
    assert run("deadline", "2020-03-17", "--student", "s") == {"s": ("80", "review")}
    assert "not a notebook. Their other work could be read, and was marked." in run.rows["s"]["note"]
    assert run("override", "s", "--reason", "The notebook counts") == {"s": ("80", "graded")}


def test_a_regrade_needs_no_files_and_asks_before_it_lowers_a_mark(run, hand_in, tmp_path):
    burns = "import time; end = time.process_time() + 0.4 * (len(X) == 3)\n    while time.process_time() < end: 0"
    work = hand_in("class", {"s.ipynb": [SOLVED[0], starting_with(GAUSSIAN, burns), *SOLVED[2:]]})
    assert run("grade", work) == {"s": ("100", "graded")}
    (work / "s.ipynb").unlink()
    for seconds, expected in ((0.05, ("85", "review")), (10, ("100", "graded"))):
        (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS, "time_limit_seconds": seconds}))
        assert run("grade") == {"s": expected} and "1 regraded" in run.said
        assert ("passed before" in run.said) == (seconds < 1)


def test_lateness_is_one_rule_and_every_file_follows_each_change(run, hand_in, folder):
    times = {"a": "2027-03-15 23:59:30 UTC", "b": "2027-03-16 00:00:01 UTC", "c": "2027-03-18 01:30:00", "d": "soon"}
    files = {f"{name}/ex8/{file}": content for name, time in times.items()
             for file, content in (("ex8.ipynb", SOLVED), ("timestamp.txt", time))}  # fmt: skip
    run("grade", hand_in("submitted", files | {"a/ex8/mine/timestamp.txt": "2030-01-01 00:00", "a/ps1/x.ipynb": "{"}))
    run("grade", hand_in("canvas.zip", {"e_LATE_5_1_ex8.ipynb": SOLVED, "f_6_2_TEMPLATE_ex8.ipynb": SOLVED}))
    assert set(run("grade", hand_in("plain", {"g.ipynb": SOLVED})).values()) == {("100", "graded")}
    assert run.rows["e_5"]["note"] == "Canvas marks it late."

    def totals(*arguments):
        return [total + "?" * (status == "review") for total, status in run(*arguments).values()]

    deadline = ["deadline", "2027-03-16 00:59", "--zone", "Europe/Berlin"]
    for part_of_it in ("submitted/b", "submitted/b/ex8", "submitted/b/ex8/ex8.ipynb"):
        run("grade", part_of_it)
    assert totals(*deadline) == ["100", "0", "0", "0?", "0?", "100", "100"]
    assert totals(*deadline, "--late-per-day", 10) == ["100", "90", "70", "0?", "0?", "100", "100"]
    assert re.findall(r"([\d.]+) (?:of|/) 100", page(folder, "c")) == ["70", "70"] and "30% is taken off" in page(
        folder, "c"
    )
    assert totals(*deadline, "--grace-days", 1)[:3] == ["100", "100", "80"]  # the penalty stays
    assert totals(*deadline, "--late-per-day", "None")[:3] == ["100", "100", "0"]  # and so does the grace
    assert totals(*deadline, "--late-per-day", 10)[:3] == ["100", "100", "80"]
    assert totals(*deadline)[:3] == ["100", "100", "80"]  # the policy stays
    assert totals("deadline", "2027-03-17 01:00", "--student", "c")[2] == "90" and "90 of 100" in page(folder, "c")
    assert totals("override", "e_5", "--handed-in", "2027-03-17 12:00", "--reason", "From Canvas")[4] == "90"
    assert totals("override", "d", "--reason", "Too late")[3] == "0"
    assert totals("deadline", "2027-04-01", "--student", "d")[3] == "0?"
    assert totals("deadline", "none")[:3] == ["100"] * 3


def test_the_points_stay_until_the_courses_own_config_changes(run, hand_in, tmp_path, monkeypatch):
    config, work = tmp_path / "grader_config.json", hand_in("class", {"s.ipynb": EIGHTY})
    config.write_text(json.dumps({"points": POINTS | {4: 10, 6: 30}}))
    assert run("grade", work) == {"s": ("60", "graded")}
    other = hand_in("other", {"grader_config.json": json.dumps({"points": POINTS | {1: 1}})})
    for elsewhere in (work, ROOT, other, other):
        monkeypatch.chdir(elsewhere)
        assert run("grade", work) == {"s": ("60", "graded")} and ("keeps its points" in run.said) == (elsewhere != work)
    monkeypatch.chdir(tmp_path)
    run("override", "s", "6=25", "--reason", "Nearly")
    config.write_text(json.dumps({"points": POINTS}))
    assert run("grade", work) == {"s": ("88.33", "graded")} and "The points change" in run.said
    run("override", "s", "6=auto", "--reason", "Points changed")
    assert run("grade", "--config", other / "grader_config.json") == {"s": ("66", "graded")}


@pytest.mark.parametrize("folder", ["postgresql"], indirect=True)
def test_two_folders_cannot_share_a_database_by_accident(run, folder, tmp_path):
    enrolled(folder, 1)
    command = ["roster", tmp_path / "roster.csv", "--course", tmp_path / "another"]
    assert "the course of another folder" in ex8(*command, succeeds=False)
    (tmp_path / "another/course-id").write_bytes((folder / "course-id").read_bytes())
    assert "1 who keep" in ex8(*command)


def test_canvas_names_are_read_as_canvas_means_them(run, hand_in, tmp_path):
    uses_module = [*SOLVED[:3], "from mine import cofiCostFunc"]
    download = {
        "one_a_student_101_9001_ex8.ipynb": uses_module,
        "one_a_student_101_9002_mine-1.py": f"import numpy as np\n{COFI}",
        "lab2_102_9003_TEMPLATE_ex8.ipynb": EIGHTY,
        "anon_aB3xZ_5001_ex8.ipynb": EIGHTY,
        "anon_aB3xZ_5002_other.ipynb": SOLVED,
        "sly_104_9004_Some One_102_assignsubmission_file_x.ipynb": SOLVED,
    }
    rows = run("grade", hand_in("canvas.zip", download))
    assert rows == {"anon_aB3xZ": ("100", "graded"), "lab2_102": ("80", "graded")} | dict.fromkeys(
        ["one_a_student_101", "sly_104"], ("100", "graded")
    )
    assert "late" not in run.said
    (tmp_path / "roster.csv").write_text("Student,ID,SIS Login ID,Group\nA,101,a,\nB,102,b,Lab 2\nC,103,c,Lab 2\n")
    assert run("roster", "roster.csv") == {"a": ("100", "graded"), "b": ("80", "graded"), "c": ("80", "graded")}
    assert "2 names" in run.said


def test_moodle_groups_numbers_and_times(run, hand_in, tmp_path, folder):
    def enrol(numbers):
        lines = [
            f'Participant {number},Student {n},s{n}@example.edu,Submitted,{group},,20.00,"{time}"\n'
            for n, number, group, time in zip(
                (1, 2, 3),
                numbers,
                ("Team Red", "Team Blue", "Team Red"),
                ("Monday, 15 March 2027, 11:58 PM", "Tuesday, 16 March 2027, 12:05 AM", "15 March 2027, 23:58"),
                strict=True,
            )
        ]
        (tmp_path / "sheet.csv").write_text(WORKSHEET + "".join(lines))
        return list(run("roster", "sheet.csv").values())

    download = {
        "Team Red_502_assignsubmission_file/ex8.ipynb": SOLVED,
        "Student 2_502_assignsubmission_file/a.ipynb": EIGHTY,
    }
    run("deadline", "2027-03-15", "--zone", "America/Chicago", "--late-per-day", 50)
    assert set(run("grade", hand_in("moodle.zip", download)).values()) == {("0", "review")} and "worksheet" in run.said
    # Another assignment's worksheet, in which 502 is someone else.
    assert enrol((502, 702, 703)) == [("", "missing")] * 3 and "this assignment's own grading worksheet" in run.said
    assert enrol((501, 502, 503)) == [("100", "graded"), ("40", "graded"), ("100", "graded")]
    # A newer upload cannot borrow the time of the older one.
    again = hand_in("again.zip", {"Student 2_502_assignsubmission_file/a.ipynb": SOLVED})
    assert run("grade", again)["s2@example.edu"][1] == "review"
    one_time = ["override", "s2@example.edu", "--reason", "From Moodle", "--handed-in", "2027-03-15 12:00"]
    assert "1, 2, 3 and 4; then 1, 2" in ex8(*one_time, "--course", folder, succeeds=False)
    assert run(*one_time, "--handed-in", "2027-03-16 12:00")["s2@example.edu"] == ("90", "graded")
    newer = (tmp_path / "sheet.csv").read_text().replace("15 March 2027, 23:58", "18 March 2027, 10:00")
    (tmp_path / "sheet.csv").write_text(newer)
    run("export", "sheet.csv", "--to", "moodle")
    assert "Wrote 2 marks" in run.said and "s3@example.edu has another number or time" in run.said


def test_blackboard_and_brightspace_give_a_row_for_each_student(run, hand_in, tmp_path):
    blackboard = {"Ex_8_s_2_attempt_2027-03-14-09-00-00.txt": "Name: Student 2 (s_2)\nAssignment: Ex_8"}
    for time, cells in (("15-23-00-00", EIGHTY), ("16-01-00-00", SOLVED)):
        blackboard[f"Ex_8_s_1_attempt_2027-03-{time}.txt"] = "Name: Student 1 (s_1)\r\nAssignment: Ex_8"
        blackboard[f"Ex_8_s_1_attempt_2027-03-{time}_ex8.ipynb"] = cells
    brightspace = {
        "77-9 - Student 3 - Mar 15, 2027 124 PM/ex8.ipynb": EIGHTY,
        "77-9 - Student 3 - Mar 16, 2027 1224 AM/ex8.ipynb": SOLVED,
        "index.html": "<html>",
    }
    run("grade", hand_in("blackboard.zip", blackboard))
    rows = run("grade", hand_in("brightspace.zip", brightspace))
    assert rows == {"s_1": ("100", "graded"), "s_2": ("", "unreadable"), "Student 3_77": ("100", "graded")}
    rows = run("deadline", "2027-03-15", "--zone", "UTC", "--late-per-day", 25)
    assert rows["s_1"] == rows["Student 3_77"] == ("95", "graded")
    (tmp_path / "roster.csv").write_text(
        "OrgDefinedId,Username,Last Name,First Name\n#77,#s_1,1,Student\n#3,#s_3,3,Student\n"
    )
    assert run("roster", "roster.csv") == {"s_1": ("95", "graded"), "s_3": ("", "missing")}
    assert run("assign", "--by-name")["s_3"] == ("95", "graded")


def test_sections_keep_namesakes_apart_under_a_roster_too(run, hand_in, folder, tmp_path):
    enrolled(folder, 1)
    assert run("grade", hand_in("a", {"student-01.ipynb": SOLVED}), "--section", "a") == {
        "student-01": ("100", "graded")
    }
    assert run("grade", hand_in("b", {"student-01.ipynb": EIGHTY}), "--section", "b") == {"student-01": ("", "missing")}
    assert "namesake in another section" in run.said
    rows = run("roster", tmp_path / "roster.csv", "--section", "b")
    assert rows == {"b/student-01": ("80", "graded"), "student-01": ("100", "graded")}


def test_an_assignment_does_not_capture_other_peoples_later_work(run, hand_in, folder):
    enrolled(folder, 4)
    run("grade", hand_in("monday", {"team.ipynb": SOLVED[:2], "student-04.ipynb": SOLVED[:3]}))
    run("assign", "team", "student-01")
    run("assign", "student-04", "student-02")
    rows = run("grade", hand_in("monday", {"team.ipynb": EIGHTY, "student-04.ipynb": EIGHTY}))
    assert rows["student-01"] == ("15", "review") and "Is it student-01's?" in run.said
    run("assign", "team", "student-01")
    rows = run("grade", hand_in("friday", {"team.ipynb": SOLVED}))
    assert [total for total, _ in rows.values()] == ["80", "30", "", "80"] and "team is new work" in run.said
    assert [total for total, _ in run("assign", "team", "student-03").values()] == ["80", "30", "100", "80"]


def test_a_canvas_group_is_pointed_out_and_remembered_whoever_hands_in(run, hand_in, tmp_path):
    (tmp_path / "roster.csv").write_text('Student,ID,SIS Login ID\n"A, Student",101,a\n"B, Student",102,b\n')
    run("roster", "roster.csv")
    run("grade", hand_in("first.zip", {"lab2_101_1_ex8.ipynb": EIGHTY}))
    assert "If it is a group's" in run.said
    run("assign", "lab2_101", "a", "102")
    assert run("grade", hand_in("second.zip", {"lab2_102_2_ex8.ipynb": SOLVED})) == dict.fromkeys(
        "ab", ("100", "graded")
    )


def test_work_that_was_taken_out_of_a_mistake_is_asked_about_under_a_new_name(run, hand_in, folder):
    monday = hand_in("monday", {"s.ipynb": [*SOLVED[:3], NO_HALF[0]]})
    run("grade", monday)
    [mistake] = set(re.findall(r'"quiet">(\w{8})</span></summary>', (folder / "report.html").read_text("utf-8")))
    run("override", "--mistake", mistake, "3=10", "--reason", "Nearly")
    run("override", "--mistake", mistake, "--take-out", "s")
    assert run("grade", monday, "--section", "mon") == {"mon/s": ("80", "review")}


def test_a_section_given_late_or_by_a_slip_loses_no_decision_and_mixes_nobody(run, hand_in):
    monday, friday = hand_in("monday", {"s.ipynb": SOLVED}), hand_in("friday", {"s.ipynb": EIGHTY})
    run("grade", monday)
    run("override", "s", "1=5", "--reason", "Copied")
    assert run("grade", monday, "--section", "mon") == {"mon/s": ("100", "review")} and "had an override" in run.said
    right = run("grade", friday, "--section", "fri")
    assert run("grade", monday, "--section", "fri") == right and right["fri/s"] == ("80", "graded")


def test_a_classmates_notebook_in_a_students_folder_is_a_question(run, hand_in, folder):
    enrolled(folder, 2)
    work = hand_in("class", {"student-01/ex8.ipynb": EIGHTY, "student-01/student-02.ipynb": signed(SOLVED, "theirs")})
    assert run("grade", work)["student-01"] == ("100", "review") and "theirs" not in page(folder, "student-01")
    misfiled = hand_in("later", {"student-02/student-01.ipynb": SOLVED})
    assert run("grade", misfiled)["student-02"] == ("100", "review") and "named for student-01" in run.said


def test_an_override_keeps_its_share_when_its_part_changes_worth(run, hand_in, tmp_path):
    run("grade", hand_in("class", {"s.ipynb": SOLVED}))
    run("override", "s", "4=15", "--reason", "Half")
    for worth, total in ((1, "70.5"), (60, "100"), (30, "85")):
        (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS | {4: worth}}))
        assert run("grade") == {"s": (total, "graded")}
