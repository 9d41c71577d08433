"""A student asks about a part, and staff reply."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import ex8
from tests.web.browsing import click
from tests.web.classes import LAST, ONE, TWO, served_class

HOSTILE = "<img src=x onerror=alert(1)> **why** {{ 7 * 7 }}"


@pytest.fixture
def room(folder):
    with served_class(folder) as served:
        yield served


def run(room, *arguments, succeeds=True):
    return ex8(*arguments, "--course", room.folder, succeeds=succeeds)


def waiting(person):
    return re.findall(r'href="review\?query=(\d+)"', person.open("review-all").text)


def words_of(reply):
    return re.sub(r"<.*?>", "", reply.text)


def ask(room, student=ONE, part=1, text="Is line 3 not right?"):
    person = room.student(student)
    person.fill("ask", part=part, text=text).raise_for_status()
    return person


def test_a_question_and_its_reply_stand_back_reload_and_a_double_click(room, browser):
    room.hand_in([ONE])
    student = room.in_browser(browser, room.student(ONE))
    student.get_by_label("Which part").select_option("1")
    student.get_by_label("Your question").fill(HOSTILE)
    student.get_by_role("button", name="Send the question").dblclick()
    student.get_by_text("waiting for a reply").wait_for()
    student.reload()
    assert student.locator(".exchange .answer").all_inner_texts() == [HOSTILE]

    marker = room.in_browser(browser, room.assistant("helper"), "review-all")
    assert HOSTILE in click(marker, f"{ONE}, Part 1")
    marker.get_by_label("Your reply").fill(f"It is. {HOSTILE}")
    marker.get_by_label("New points").fill("7,5")
    assert "1 mark changed" in click(marker, "Send the reply")
    marker.go_back()
    marker.reload()
    assert "This question has its reply" in marker.inner_text("body")

    student.reload()
    assert student.locator(".exchange .answer").all_inner_texts() == [HOSTILE, f"It is. {HOSTILE}"]
    assert "Your mark: 7.5 of" in student.inner_text("body") and "instructor" not in student.inner_text("body")


def test_asking_changes_no_export_and_is_not_an_action(room):
    room.hand_in([ONE])
    room.instructor.fill("mark", student=ONE, points=3)
    before = room.instructor.open("grades.csv").text, run(room, "history")
    ask(room)
    assert (room.instructor.open("grades.csv").text, run(room, "history")) == before
    assert room.column("status", [ONE]) == ["graded"]
    assert "q1=3" in run(room, "undo")
    assert waiting(room.instructor) == ["1"]


def test_a_part_has_one_open_question(room):
    room.hand_in([ONE])
    student = ask(room)
    assert "a question of yours already" in student.fill("ask", part=1, text="And?").text
    ask(room, part="q1")
    room.instructor.fill("reply", query=1, text="No.")
    ask(room)  # the same form again, as after Back
    assert waiting(room.instructor) == ["2"]
    ask(room, text="And?")
    assert waiting(room.instructor) == ["2", "3"]


def test_forms_that_are_sent_twice_at_once_are_saved_once(room):
    room.hand_in([ONE])
    forms = [
        (room.student(ONE), "", "ask", {"part": 1, "text": "Why?"}),
        (room.instructor, "review", "reply", {"query": 1, "text": "So.", "points": 2}),
    ]
    for person, address, path, fields in forms:
        page = person.open(address).text
        with ThreadPoolExecutor(2) as threads:
            replies = [threads.submit(person.fill, path, page=page, **fields) for _ in range(2)]
        assert all(reply.result().ok for reply in replies) and person.fill(path, page=page, **fields).ok
    assert run(room, "questions", "--all").count("Why?") == run(room, "history").count("Replied") == 1


def test_a_question_that_cannot_be_taken_is_refused(room):
    room.hand_in([ONE])
    student = room.student(ONE)
    for part, text, said in [(1, " ", "Write your"), (1, "a" * 1001, "1,000 characters"), ("²", "Why?", "Choose")]:
        assert said in student.fill("ask", part=part, text=text).text
    assert "once you have handed" in room.student(TWO).fill("ask", part=1, text="Why?").text
    assert room.instructor.fill("ask", part=1, text="Why?").status_code == 403
    assert not waiting(room.instructor)
    ask(room, text="a\r\n" * 499 + "aa")  # a browser counts each line break as one character


def test_undoing_a_reply_restores_the_mark_and_reopens_the_question(room):
    room.hand_in([ONE])
    student = ask(room, text="Why?\x1b[2J\n  2  forged")
    assert run(room, "questions") == f"  1  {ONE}  ex8  Part 1: 0 of 15\n     > Why??[2J\n     >   2  forged\n"
    assert "from 0 to 15" in run(room, "reply", 1, "Granted.", "--points", 16, succeeds=False)
    run(room, "reply", 1, "Granted.", "--points", 10)
    assert room.column("part1", [ONE]) == ["10"] and "Granted." in student.open().text
    assert "Granted." in room.instructor.open(f"student?id={ONE}").text
    assert "No question is waiting" in run(room, "questions")
    assert "has replied to that question already" in room.instructor.fill("reply", query=1, text="No.").text
    run(room, "undo")
    assert room.column("part1", [ONE]) == ["0"] and "Granted." not in student.open().text
    assert waiting(room.instructor) == ["1"]
    assert "no question 2" in run(room, "reply", 2, "Yes.", succeeds=False)


def test_an_assistant_has_the_questions_of_their_sections_only(room):
    room.hand_in([ONE, LAST])
    ask(room, LAST)
    ask(room, ONE)
    assistant = room.assistant("helper", "A")
    assert waiting(assistant) == ["2"] and assistant.open("review").url.endswith("query=2")
    assert assistant.open("review?query=1").status_code == 404
    assert assistant.fill("reply", query=1, text="No.").status_code == 404


@pytest.mark.parametrize(("part", "column"), [(1, "part1"), ("q1", "q1")])
def test_a_group_shares_the_new_mark_but_not_the_question_or_the_reply(room, part, column):
    room.hand_in_together([ONE, LAST])
    ask(room, ONE, part, "A private doubt.")
    assistant = room.assistant("helper", "A")
    assert "a group of 2" in assistant.open("review?query=1").text
    assert "outside your sections" in assistant.fill("reply", query=1, text="A private word.", points=2).text
    room.instructor.fill("reply", query=1, text="A private word.", points=2)
    assert room.column(column, [ONE, LAST]) == ["2", "2"]
    assert "A private" not in room.student(LAST).open().text + room.instructor.open("grades.csv").text


def test_while_marks_are_held_a_reply_changes_nothing_that_the_student_sees(room):
    room.hand_in([ONE])
    room.instructor.fill("showing", action="hold")
    student = ask(room)
    before = words_of(student.open())
    room.instructor.fill("reply", query=1, text="You now have 9.", points=9).raise_for_status()
    assert words_of(student.open()) == before
    assert "a question of yours already" in student.fill("ask", part=1, text="And?").text
    room.instructor.fill("showing", action="show")
    assert "You now have 9." in student.open().text
