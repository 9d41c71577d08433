"""The order in which a server grades."""

import pytest

from ex8_staff.model.records import Label, Submission
from ex8_staff.queue.turns import MAX_OVERTAKING, RUSH, Turns


def sent(number, student=None, assignment="week1"):
    return Submission(number, Label(student or f"student-{number:02}", "endpoint"), assignment=assignment)


@pytest.fixture
def turns():
    return Turns()


def order_of(turns, count, assignment=""):
    order = []
    for _ in range(count):
        turn = turns.take(False, assignment)
        order.append(turn.submission.id)
        turns.finish(turn, "done")
    return order


def test_a_resubmission_does_not_wait_for_the_same_students_slow_work(turns):
    turns.offer([sent(1, "looping")])
    turns.finish(turns.take(False), "too slow")
    assert turns.take(True).submission.id == 1
    turns.offer([sent(2, "looping"), sent(3)])
    assert order_of(turns, 2) == [3, 2]


def test_slow_work_takes_the_students_older_work_with_it_but_not_their_newer(turns):
    turns.offer([sent(1, "looping"), sent(2, "looping")])
    turn = turns.take(False)
    turns.offer([sent(3, "looping")])
    turns.finish(turn, "too slow")
    turns.offer([sent(1, "looping"), sent(2, "looping")])  # as a survey does
    turns.offer_again([sent(4)])
    assert order_of(turns, 2) == [3, 4]


def test_a_worker_keeps_to_its_assignment_but_passes_nobody_over_for_long(turns):
    turns.offer([sent(1, assignment="week2"), *(sent(number) for number in range(2, 50))])
    assert order_of(turns, 49, "week1").index(1) == MAX_OVERTAKING


def test_lines_wait_until_everyone_has_their_marks(turns):
    turns.offer(sent(number) for number in range(1, RUSH + 2))
    first = turns.take(False)
    assert first.is_in_a_rush
    turns.finish(first, "lacks lines")
    assert order_of(turns, RUSH) == list(range(2, RUSH + 2))
    again = turns.take(False)
    assert again.submission.id == 1 and not again.is_in_a_rush
