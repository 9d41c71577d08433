"""Points, the deadline, what students see, and staff accounts."""

from pydantic import ValidationError
from starlette.responses import Response

from ex8.config import Config, in_words, safe_endpoint
from ex8.english import listed, number
from ex8.errors import Ex8Error
from ex8_staff.actions.deadline import set_deadline
from ex8_staff.actions.decisions import record_setting
from ex8_staff.gradebook.policy import Policy, set_points
from ex8_staff.store import accounts, ledger
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
CHANGES_SHOWN = 30


@pages.get("settings")
def forms(visit: Visit) -> Response:
    book = visit.site.book()
    extensions = {decision.name: decision for decision in book.decisions if decision.kind == "extension"}
    return visit.page(
        "settings.html",
        staff=accounts.staff_names(visit.course),
        address=visit.address,
        was=_as_shown(book.policy),
        extensions=[decision for decision in extensions.values() if decision.value],
        changes=[d for d in book.decisions if d.kind == "setting" or (d.kind == "assign" and not d.value)][::-1][
            :CHANGES_SHOWN
        ],
    )


def _saved(visit: Visit, said: str) -> Response:
    record_setting(visit.course, said, visit.author)
    return visit.go("settings", said)


def _as_shown(policy: Policy) -> dict[str, str]:
    return {"points": str((policy.points, policy.seconds, policy.fetch_data)), "deadline": str(policy.deadline)}


def _unchanged_policy(visit: Visit, form: str) -> Policy:
    policy = visit.site.book().policy
    if visit["was"] not in ("", _as_shown(policy)[form]):
        raise Ex8Error(f"Someone has changed the {form} since you opened that page, so nothing was saved. Reload it.")
    return policy


@pages.post("points")
def points(visit: Visit) -> Response:
    policy = _unchanged_policy(visit, "points")
    worth = {
        part: visit.number(f"points-{part}", f"Part {part}'s points") or 0 for part in policy.folder.exercise.marked
    }
    fetch_data = bool(visit["fetch-data"]) and (policy.fetch_data or True)
    try:
        config = Config(
            points=worth, time_limit_seconds=visit.number("seconds", "The time limit") or 0, fetch_data=fetch_data
        )
    except ValidationError as error:
        raise Ex8Error(f"Nothing was saved: {in_words(error.errors()[0])}.") from None
    set_points(visit.course, config)
    if config.time_limit_seconds != policy.seconds:
        visit.course.set(again_up_to=ledger.newest_result(visit.course))
    given = listed(f"{part}: {number(own)}" for part, own in worth.items() if own)
    return _saved(visit, f"The points are {given}. The time limit is {config.time_limit_seconds:g} s.")


@pages.post("deadline")
def deadline(visit: Visit) -> Response:
    _unchanged_policy(visit, "deadline")
    penalty, grace = visit.number("late-per-day", "The penalty"), visit.number("grace-days", "The grace") or 0
    return _saved(visit, set_deadline(visit.course, visit["when"] or "none", visit["zone"] or None, penalty, grace))


@pages.post("showing")
def showing(visit: Visit) -> Response:
    visit.course.set(holds_marks=(holds := visit["action"] == "hold"))
    return _saved(visit, f"Marks that a person gave are {'held back from' if holds else 'shown to'} students.")


@pages.post("address")
def address(visit: Visit) -> Response:
    try:
        typed = visit["address"] and safe_endpoint(visit["address"])
    except ValueError as error:
        raise Ex8Error(f"Nothing was saved: {error}.") from None
    visit.course.set(address=typed)
    return _saved(visit, f"The server's address is {visit.address}.")


@pages.post("staff")
def staff(visit: Visit) -> Response:
    name = visit["name"].lower()
    if visit["action"] == "remove":
        if name == visit.name:
            raise Ex8Error("Ask a colleague to close your own account, so that the course is never left without one.")
        accounts.remove_account(visit.course, name)
        return _saved(visit, f"{name} can no longer sign in.")
    password = accounts.reset_account(visit.course, name)
    record_setting(visit.course, f"{name} has a new password.", visit.author)
    page = visit.page("secret.html", what=f"The password of {name}", secret=password, back="settings")
    if name == visit.name:  # the reset ended this sign-in too
        visit.set_cookie(page, "", accounts.sign_in(visit.course, accounts.Visitor("staff", name)))
    return page
