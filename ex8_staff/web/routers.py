"""Every page.

All lie side by side, so that relative links work under any path behind a proxy. Each lies at the top, where it is about
the first assignment, and again in each assignment's folder.
"""

from ex8_staff.web import (
    access,
    accounts,
    acting,
    classroom,
    downloads,
    history,
    intake,
    lms,
    lms_page,
    marking,
    mistakes,
    overview,
    queries,
    review,
    roster,
    settings,
    students,
    term_pages,
    tokens,
)

ASSIGNMENTS_FOLDER = "/a/{assignment}"
ROUTERS = [
    access.for_anyone,
    access.for_signed_in,
    accounts.for_instructors,
    acting.for_staff,
    classroom.for_instructors,
    classroom.for_staff,
    classroom.for_signed_in,
    downloads.for_instructors,
    downloads.for_signed_in,
    history.for_staff,
    intake.for_instructors,
    lms.for_the_lms,
    lms.for_signed_in,
    lms_page.for_instructors,
    marking.for_staff,
    mistakes.for_staff,
    overview.for_signed_in,
    queries.for_staff,
    queries.for_students,
    review.for_staff,
    roster.for_instructors,
    settings.for_instructors,
    students.for_students,
    tokens.for_instructors,
    tokens.for_signed_in,
    term_pages.for_staff,
]
