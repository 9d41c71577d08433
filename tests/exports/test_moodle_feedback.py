"""The zip of feedback pages for Moodle. In these simulated files, groups have other people's participant numbers."""

import zipfile

import pytest

from tests.support import EIGHTY, NEEDS_A_PACKAGE, SOLVED, ex8, notebook, save, zipped

pytestmark = pytest.mark.usefixtures("sandbox")

GROUP_OF = {1: "Red", 2: "Red", 3: "Blue", 4: "Blue", 5: "Green"}
DOWNLOAD = {"Red_3": EIGHTY, "Blue_4": SOLVED[:3]}
RED, BLUE = "Red_3_assignsubmission_file/feedback.html", "Blue_4_assignsubmission_file/feedback.html"


def enrol(folder, is_blind=False, has_groups=True):
    header = ["Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum grade"]
    lines = [[*header, "Last modified (submission)", "Last modified (grade)"]]
    for n, group in GROUP_OF.items():
        person = [f"Participant {n}", f"Student 0{n}", f"student-0{n}@example.edu"]
        lines.append([*person, "Submitted", group, "", "100.00", '"Wednesday, 2 December 2026, 1:55 PM"', "-"])
    for line in lines:
        if not has_groups:
            del line[4]
        if is_blind:
            del line[1:3]
    path = folder.with_name("worksheet.csv")
    path.write_text("\n".join(",".join(line) for line in lines))
    ex8("roster", path, "--course", folder)


def grade(folder, download):
    path = folder.with_name("download.zip")
    files = {f"{name}_assignsubmission_file/ex8.ipynb": notebook(cells) for name, cells in download.items()}
    path.write_bytes(zipped(files))
    ex8("grade", path, "--course", folder)


def email(folder, student, cells):
    ex8("grade", save(folder.with_name("emailed") / f"{student}.ipynb", cells), "--course", folder)


def exported(folder):
    said = ex8("export", "--to", "moodle-feedback", "--course", folder)
    with zipfile.ZipFile(folder / "moodle-feedback.zip") as archive:
        return said, {name: archive.read(name).decode() for name in archive.namelist()}


def refusal(folder):
    said = ex8("export", "--to", "moodle-feedback", "--course", folder, succeeds=False)
    assert not (folder / "moodle-feedback.zip").exists()
    return said


@pytest.fixture
def groups(folder):
    enrol(folder)
    grade(folder, DOWNLOAD)
    return folder


@pytest.mark.parametrize("is_blind", [False, True])
def test_a_group_has_one_page_that_is_named_as_in_the_download(folder, is_blind):
    enrol(folder, is_blind)
    grade(folder, DOWNLOAD)
    _, pages = exported(folder)
    assert pages.keys() == {RED, BLUE}
    assert "80 of 100" in pages[RED] and "30 of 100" in pages[BLUE]
    assert "Student 0" not in pages[RED] and "Participant" not in pages[RED]


def test_groups_with_like_names_each_get_their_own_page(folder, monkeypatch):
    for n, group in {1: "R&D_1.1", 2: "R&D_1.1", 3: "R&D_11", 4: "R&D_11"}.items():
        monkeypatch.setitem(GROUP_OF, n, group)
    enrol(folder)
    grade(folder, {"Ramp;D 1.1_3": EIGHTY, "Ramp;D 11_4": SOLVED[:3]})
    _, pages = exported(folder)
    assert "80 of 100" in pages["Ramp;D 1.1_3_assignsubmission_file/feedback.html"]
    assert "30 of 100" in pages["Ramp;D 11_4_assignsubmission_file/feedback.html"]


def test_one_members_override_is_not_on_the_groups_page(groups):
    ex8("override", "student-01@example.edu", "5=7.25", "--reason", "Was in hospital", "--course", groups)
    said, pages = exported(groups)
    assert "Regularisation is missing" in pages[RED] and "Only feedback on the code for Red" in said
    for private in ("hospital", "7.25", "set by staff", "Student 01"):
        assert private not in pages[RED]


def test_an_override_for_the_whole_group_is_on_its_page(groups):
    ex8("override", "Red_3", "5=7", "--reason", "Shown in the lab", "--course", groups)
    assert "Shown in the lab" in exported(groups)[1][RED]


def test_one_members_extension_does_not_change_the_groups_page(groups):
    ex8("deadline", "2026-12-01 23:59", "--zone", "UTC", "--late-per-day", 10, "--course", groups)
    pages = []
    for extended, other in (("student-01", "student-02"), ("student-02", "student-01")):
        ex8("deadline", "2026-12-09 23:59", "--student", f"{extended}@example.edu", "--course", groups)
        ex8("deadline", "none", "--student", f"{other}@example.edu", "--course", groups)
        ex8("override", "Red_3", "--reason", "Only one had an extension", "--course", groups)
        pages.append(exported(groups)[1][RED])
    assert pages[0] == pages[1]
    assert "extension" not in pages[0] and "taken off" not in pages[0] and "of 100" not in pages[0]


def test_one_members_separate_work_is_not_on_the_groups_page(groups):
    email(groups, "student-01@example.edu", [*SOLVED[:3], SOLVED[3].replace("X_grad", "my_secret")])
    page = exported(groups)[1][RED]
    assert "my_secret" not in page and "Regularisation is missing" in page


def test_a_member_whom_the_work_was_taken_from_sees_nothing_of_the_others_marks(groups):
    ex8("assign", "Red_3", "student-01@example.edu", "--course", groups)
    ex8("override", "student-01@example.edu", "5=7", "--reason", "Worked alone", "--course", groups)
    assert "Worked alone" not in exported(groups)[1][RED]


def test_a_student_whose_group_is_not_in_the_download_is_left_out(groups):
    email(groups, "student-05@example.edu", SOLVED)
    said, pages = exported(groups)
    assert pages.keys() == {RED, BLUE} and "no folder for a group of student-05@example.edu's" in said


def test_a_group_under_review_is_left_out(folder):
    enrol(folder)
    grade(folder, DOWNLOAD | {"Blue_4": NEEDS_A_PACKAGE})
    said, pages = exported(folder)
    assert pages.keys() == {RED} and "Left out: Blue" in said


def test_with_groups_and_no_download_no_number_is_guessed(folder):
    enrol(folder)
    email(folder, "student-03@example.edu", SOLVED)
    assert "grade its download" in refusal(folder)


def test_a_download_that_the_worksheet_does_not_explain_gets_no_pages(folder):
    enrol(folder, has_groups=False)
    grade(folder, DOWNLOAD)
    ex8("assign", "Red_3", "student-01@example.edu", "--course", folder)
    assert "grading worksheet" in refusal(folder)


def test_numbers_of_both_kinds_never_share_a_zip(groups):
    grade(groups, {"Student 05_5": SOLVED})
    assert "both a group assignment and an individual one" in refusal(groups)


@pytest.mark.parametrize("has_groups", [False, True], ids=["no groups", "groups for something else"])
def test_an_individual_assignment_goes_by_participant_whatever_the_route(folder, has_groups):
    enrol(folder, has_groups=has_groups)
    grade(folder, {"Student 01_1": EIGHTY})
    email(folder, "student-02@example.edu", SOLVED)
    _, pages = exported(folder)
    assert list(pages) == [f"Student 0{n}_{n}_assignsubmission_file/feedback.html" for n in (1, 2)]
    assert "80 of 100" in pages["Student 01_1_assignsubmission_file/feedback.html"]


def test_a_blind_individual_assignment_goes_by_participant(folder):
    enrol(folder, is_blind=True, has_groups=False)
    grade(folder, {"Participant_3": EIGHTY})
    assert list(exported(folder)[1]) == ["Participant_3_assignsubmission_file/feedback.html"]
