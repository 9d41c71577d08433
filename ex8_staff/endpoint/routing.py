"""Says which assignment a notebook's submission is for."""

from ex8.english import clipped
from ex8_staff.formats.submissions.functions import names_defined, students_sources
from ex8_staff.gradebook.catalogue import Entry, asking_for
from ex8_staff.model.work import Work

MAX_NAME_SHOWN = 60
UNCLEAR = (
    "this handout does not say which assignment it is for, and its code fits more than one. "
    "Upload the notebook on that assignment's page"
)


class NoAssignment(Exception):
    """Its message is for the student, and says nothing of what is hidden."""


def assignment_for(named: str, work: Work, arrived_at: float, entries: list[Entry]) -> str:
    """`named` is the exercise that the notebook says it is. Raises NoAssignment unless that is open."""
    entry: Entry | None
    if len(entries) == 1:  # whatever the handout calls it
        entry = entries[0]
    elif named:
        entry = next((each for each in entries if each.name == named), None)
    else:
        entry = _by_its_functions(work, entries)
    if entry and entry.is_open(arrived_at):
        return entry.name
    if named:
        raise NoAssignment(f"the course has no open assignment called {clipped(named, MAX_NAME_SHOWN)}")
    raise NoAssignment("the assignment that this notebook is for is not open")


def _by_its_functions(work: Work, entries: list[Entry]) -> Entry:
    """Handouts from before a course could have several assignments send no name."""
    sources = students_sources(work, [entry.folder for entry in entries])
    fitting = asking_for(names_defined(sources), entries)
    if len(fitting) == 1:
        return fitting[0]
    first = entries[0]
    if not fitting or fitting[0] is first:
        return first
    raise NoAssignment(UNCLEAR)
