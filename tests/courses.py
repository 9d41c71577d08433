"""Looks into a course that has one assignment, or none yet."""

from ex8_staff.store import history, results, submissions
from ex8_staff.store.assignments import assignments_of


def only_assignment(course):
    [assignment] = assignments_of(course)
    return assignment


def sent_in(course):
    return submissions.read_sent(only_assignment(course))


def files_in(course):
    if not assignments_of(course):
        return []
    return submissions.read_files(only_assignment(course))


def results_in(course):
    if not assignments_of(course):
        return {}
    return results.read_results(only_assignment(course))


def decisions_in(course):
    return history.read_facts(only_assignment(course)).decisions
