"""What a member of the LMS's staff is here: an instructor, or an assistant."""

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.lti.person import Person
from ex8_staff.lti.records import LmsClass, changing_class
from ex8_staff.lti.roster import fetch_members
from ex8_staff.store.accounts import ASSISTANT_FROM_THE_LMS, FROM_THE_LMS, Rights
from ex8_staff.store.course import Course

MAX_NAME = 80
SECTIONS_UNKNOWN = (
    "The LMS keeps you to your own sections, and does not say which they are. "
    "Ask the course's instructor for an account here."
)


def rights_given_by_the_lms(course: Course, person: Person, lms_class: LmsClass) -> Rights:
    """For someone who launches as staff."""
    if person.role == "assistant":
        return _assistants_rights(person)
    if lms_class.product == "moodle" and person.id not in _editing_teachers(course, lms_class):
        return Rights(is_assistant=True)
    return Rights()


def name_here(person: Person, rights: Rights) -> str:
    """As the history and the LMS page call them."""
    name = clipped(person.email or person.name or person.id, MAX_NAME)
    return name + (ASSISTANT_FROM_THE_LMS if rights.is_assistant else FROM_THE_LMS)


def _assistants_rights(person: Person) -> Rights:
    if not person.is_kept_to_sections:
        return Rights(is_assistant=True)
    if not person.sections:  # an assistant with none sees them all
        raise Ex8Error(SECTIONS_UNKNOWN)
    return Rights(is_assistant=True, sections=person.sections)


def _editing_teachers(course: Course, lms_class: LmsClass) -> list[str]:
    """Moodle's launch calls a non-editing teacher an instructor too. Only its roster tells the two apart."""
    try:
        members = fetch_members(course, lms_class)
    except Ex8Error:
        return lms_class.editing_teachers
    with changing_class(course, lms_class.id) as stored:
        stored.editing_teachers = [person.id for person in members.values() if person.role == "instructor"]
    return stored.editing_teachers
