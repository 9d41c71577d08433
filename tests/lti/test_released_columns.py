"""A course with one assignment, as a release stored it or as it is now."""

from ex8_staff.gradebook.term import Term
from ex8_staff.lti.cells import read_cells
from ex8_staff.lti.records import LmsClass, read_classes
from ex8_staff.store.course import Course
from tests.released import restore


def test_a_released_course_keeps_its_column_and_sends_nothing_again(folder):
    restore("0002-server", folder)
    with Course(folder) as course:
        [cell] = read_cells(Term(course), read_classes(course))
    assert (cell.user_id, cell.column_url) == ("user-7", "https://lms.invalid/items/1")
    assert (cell.column.title, cell.column.assignment) == ("Week 8", "ex8")
    assert cell.wanted == cell.last.mark == "96 100"
    assert not cell.needs_sending


def test_the_only_assignment_goes_to_the_first_column_that_is_opened():
    lms_class = LmsClass("class-1", "A class")
    for url in ("first", "second", "first"):
        lms_class.note_link(url, "A link", named="", assignments=["ex8"])
    lms_class.share_out_columns({})
    assert [column.assignment for column in lms_class.columns.values()] == ["ex8", ""]
