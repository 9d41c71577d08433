"""Markers see no names and are handed different answers, and students see the lines of the rubric that they earned."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from ex8_staff.gradebook.term import Term
from ex8_staff.reports.folder import write_reports
from ex8_staff.store.course import Course
from ex8_staff.store.tables import open_answers
from tests.servers import serving_without_grading
from tests.web.classes import IDS, LAST, ONE, THREE, TWO, served_class


@pytest.fixture
def room(folder):
    with served_class(folder) as served:
        yield served


def handles_in(reply):
    return re.findall(r'name="handle" value="(\w+)"', reply.text)


def save(marker, reply, **fields):
    """Send the form of that marking page."""
    hidden = dict(re.findall(r'name="(handle|rubric)" value="(\w+)"', reply.text))
    return marker.fill("mark", page=reply.text, **hidden, **fields)


def assert_names_nobody(reply):
    shown = " ".join([reply.text, reply.url, *(step.headers["Location"] for step in reply.history)])
    assert not re.search(r"student-\d|owls", shown)


def rubric_in(page):
    return re.findall(r'<td>(.*)</td>\s*<td class="number"><span class="tag[ a-z]*">(earned|not earned)<', page)


def feedback_file(room):
    with Course(room.folder) as course:
        write_reports(Term(course).first_book())
    return (room.folder / "feedback" / f"{ONE}.html").read_text()


def test_a_whole_pile_is_marked_in_the_order_of_handles_with_no_name_shown(room):
    room.hand_in(IDS[2:])
    room.hand_in_together([ONE, TWO])
    reply = room.instructor.open("mark")
    assert "Has the model changed?" in reply.text
    seen = []
    while handles_in(reply):
        assert_names_nobody(reply)
        seen += handles_in(reply)
        reply = save(room.instructor, reply, points=3)
    assert_names_nobody(reply)
    assert seen == sorted(seen) and len(seen) == 7
    assert room.column("q1") == ["3"] * 8


def test_a_refusal_names_the_colleague_and_not_the_student(room):
    room.hand_in([ONE])
    opened = room.instructor.open("mark")
    colleague = room.assistant("colleague")
    theirs = colleague.open(f"mark?student={ONE}")
    assert "Another marker has this answer open" in theirs.text
    save(colleague, theirs, points=1)
    refusal = save(room.instructor, opened, points=2)
    assert "colleague has decided" in refusal.text
    assert_names_nobody(refusal)


def test_markers_on_two_servers_are_handed_different_answers_and_a_group_counts_once(room):
    room.hand_in([THREE, LAST])
    room.hand_in_together([ONE, TWO])
    markers = [room.assistant(f"marker-{number}") for number in range(4)]
    with serving_without_grading(room.folder) as other_url, ThreadPoolExecutor(4) as threads:
        markers[0].url = markers[1].url = other_url
        replies = list(threads.map(lambda marker: marker.open("mark"), markers))
    handed = [handle for reply in replies for handle in handles_in(reply)]
    assert len(set(handed)) == len(handed) == 3
    assert sum("Other markers have open all" in reply.text for reply in replies) == 1


def test_an_answer_that_is_skipped_or_abandoned_comes_back(room):
    room.hand_in([ONE, TWO])
    [skipped] = handles_in(room.instructor.open("mark"))
    [abandoned] = handles_in(room.instructor.open(f"mark?after={skipped}"))
    colleague = room.assistant("colleague")
    reply = colleague.open("mark")
    assert handles_in(reply) == [skipped]
    assert "Other markers have open all" in save(colleague, reply, points=1).text
    with Course(room.folder) as course, course.writing() as connection:
        connection.execute(open_answers.update().values(ends_at=open_answers.c.ends_at - 601))
    assert handles_in(colleague.open("mark")) == [abandoned]


@pytest.mark.parametrize("answer", ["Ours.", ""])
def test_a_group_that_spans_sections_is_left_for_an_instructor(room, answer):
    room.hand_in_together([ONE, LAST], answer)
    assistant = room.assistant("helper", "A")
    page = assistant.open("mark").text
    assert "Left for an instructor: 1 student" in page and "Give them 0" not in page
    for form in ("mark", "mark-blanks"):
        assert "members outside your sections" in assistant.fill(form, student=ONE, points=2).text
    assert room.column("q1", [ONE, LAST]) == ["", ""]
    save(room.instructor, room.instructor.open("mark"), points=2)
    assert room.column("q1", [ONE, LAST]) == ["2", "2"]


def test_a_handle_from_another_section_opens_nothing(room):
    room.hand_in([LAST])
    [handle] = handles_in(room.instructor.open("mark"))
    assistant = room.assistant("helper", "A")
    assert assistant.open(f"mark?handle={handle}").status_code == 404
    assert assistant.fill("mark", handle=handle, points=1).status_code == 404


def test_blanks_are_counted_before_they_get_0(room):
    room.hand_in([ONE, TWO], answer="")
    room.hand_in([THREE])
    preview = room.instructor.open("mark-blanks")
    assert "2 marks would change" in preview.text and room.column("q1") == [""] * 8
    assert_names_nobody(preview)
    assert_names_nobody(room.instructor.fill("mark-blanks", page=preview.text, handle=handles_in(preview)))
    assert room.column("q1", [ONE, TWO, THREE]) == ["0", "0", ""]


def test_a_student_sees_the_lines_only_of_a_ticked_mark_that_is_not_held(room):
    room.hand_in([ONE])
    student = room.student(ONE)
    room.instructor.fill("mark", student=ONE, tick=[0, 2])
    for page in (student.open().text, feedback_file(room)):
        assert [said for _, said in rubric_in(page)] == ["earned", "not earned", "earned", "not earned"]
    room.instructor.fill("showing", action="hold")
    assert not rubric_in(student.open().text + feedback_file(room))
    room.instructor.fill("showing", action="show")
    room.instructor.fill("mark", student=ONE, points=3)
    assert not rubric_in(student.open().text + feedback_file(room))


def test_a_student_sees_the_lines_that_they_missed_only_after_the_deadline(room):
    room.hand_in([ONE])
    room.instructor.fill("mark", student=ONE, tick=[0, 2])
    room.instructor.fill("deadline", when="2199-01-01", zone="UTC")
    for page in (room.student(ONE).open().text, feedback_file(room)):
        assert [said for _, said in rubric_in(page)] == ["earned", "earned"]
        assert "shown after the deadline" in page
    room.instructor.fill("deadline", when="2020-01-01", zone="UTC", **{"late-per-day": 0})
    assert len(rubric_in(room.student(ONE).open().text)) == 4


def test_ticks_stay_with_the_words_that_were_ticked_when_the_rubric_is_edited(room, monkeypatch):
    room.hand_in([ONE, TWO])
    room.instructor.fill("mark", student=ONE, tick=0)
    earned = rubric_in(room.student(ONE).open().text)
    opened = room.instructor.open("mark")
    with Course(room.folder) as course:
        rubrics = Term(course).first_book().policy.folder.exercise.rubrics
    monkeypatch.setitem(rubrics, "q1", rubrics["q1"][::-1])
    assert "The rubric has changed" in save(room.instructor, opened, tick=0).text
    assert earned and rubric_in(room.student(ONE).open().text) == earned
    assert " checked" not in room.instructor.open(f"mark?student={ONE}").text


def test_lines_that_were_earned_by_an_earlier_answer_say_so(room):
    room.hand_in([ONE])
    room.instructor.fill("mark", student=ONE, tick=0)
    assert "for an earlier answer" not in room.student(ONE).open().text
    room.hand_in([ONE], "Rewritten.")
    assert "for an earlier answer" in room.student(ONE).open().text
