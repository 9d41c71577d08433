"""Every page, by what it is about. All lie side by side, so that relative links work under any path behind a proxy."""

from ex8_staff.web import (
    access,
    accounts,
    classroom,
    downloads,
    intake,
    lms,
    marking,
    review,
    roster,
    settings,
    students,
)

ABOUT_THE_COURSE = [
    access.for_anyone,
    access.for_signed_in,
    accounts.for_staff,
    accounts.for_signed_in,
    roster.for_staff,
    lms.for_the_lms,
    lms.for_staff,
]
ABOUT_AN_ASSIGNMENT = [
    classroom.for_staff,
    classroom.for_signed_in,
    students.for_students,
    intake.for_staff,
    review.for_staff,
    marking.for_staff,
    settings.for_staff,
    downloads.for_staff,
    downloads.for_signed_in,
]
