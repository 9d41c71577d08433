"""The two steps of a launch. The library checks the token; here its nonce is used up, and tied to one browser."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.claims import Claims
from ex8_staff.lti.links import SignedLink, signed_links
from ex8_staff.lti.person import Person
from ex8_staff.lti.records import LmsClass, changing_class, read_classes
from ex8_staff.lti.tool import SessionWithTimeout, Tool
from ex8_staff.store.course import Course
from ex8_staff.store.tables import lti_logins

LOGIN_SECONDS = 600
LEEWAY_SECONDS = 60  # by which our clock may differ from the LMS's
USED_UP = "it is too old, or has been used already"


class Redirect(NamedTuple):
    url: str  # where to send the browser
    state: str  # that it must bring back


@dataclass
class Launch:
    person: Person
    lms_class: LmsClass
    assignment: str = ""  # that the link is for, if that is known. The course may not have it.
    due: float | None = None  # as in Claims, if the link is that assignment's column
    return_url: str = ""  # only in deep linking: where to post the link that is chosen
    links: list[SignedLink] = field(default_factory=list)  # to choose from


def begin(course: Course, values: dict[str, str], launch_url: str) -> Redirect:
    """The first step: the LMS asks for a login, and the browser is sent back to it for a token."""
    secrets = _LoginSecrets()
    login: Any = _Login(values, Tool(course), secrets)
    try:
        url = login.get_redirect_object(launch_url)
    except Exception as error:
        raise _refused(error) from None
    with course.writing() as connection:
        now = time.time()
        connection.execute(lti_logins.delete().where(lti_logins.c.ends_at < now))
        new_login = lti_logins.insert().values(nonce=secrets.nonce, state=secrets.state, ends_at=now + LOGIN_SECONDS)
        connection.execute(new_login)
    return Redirect(url, secrets.state)


def finish(term: Term, values: dict[str, str], is_our_browser: bool, launch_url: str) -> Launch:
    """The second step: the browser brings the token. Raises Ex8Error unless the launch may go ahead."""
    course = term.course
    if values.get("error"):
        raise _refused_by_the_lms(course, values)
    message = _Message(values, Tool(course))
    claims = _checked_claims(message)
    _use_up_login(course, claims.nonce, values.get("state", ""))

    # Deep linking signs nobody in, so it alone needs no cookie, and can stay in the LMS's frame.
    is_deep_linking = message.is_deep_link_launch()
    if not is_our_browser and not is_deep_linking:
        raise _refused("this browser did not begin it, or blocks its cookie")
    _require_welcome(course, claims, is_deep_linking)

    lms_class = _record_class(term, claims, is_deep_linking)
    if is_deep_linking:
        if not claims.return_url.startswith(("https://", "http://")):
            raise _refused("it gives no address to return to")
        # Until staff approve the class, its teacher is a stranger, and is not told of hidden assignments.
        books = [book for book in term.books() if lms_class.is_approved or book.policy.is_open()]
        links = signed_links(message, books, launch_url)
        return Launch(claims.person, lms_class, return_url=claims.return_url, links=links)

    column = lms_class.columns.get(claims.column_url)
    if column and column.assignment:
        return Launch(claims.person, lms_class, column.assignment, claims.due)
    return Launch(claims.person, lms_class, claims.named_assignment)


def _checked_claims(message: Any) -> Claims:
    # The library's own sequence would look for the state and the nonce in a session. `finish` checks those.
    message.set_auto_validation(False)
    # It would allow no leeway in the token's times either.
    unchecked = dict.fromkeys(["verify_aud", "verify_iat", "verify_nbf", "verify_exp"], False)
    message.set_jwt_verify_options(unchecked | {"require": ["exp", "sub"]})
    try:
        message.validate_jwt_format()
        message.validate_registration()
        message.validate_jwt_signature()
        message.validate_deployment()
        message.validate_message()
        _check_times(message.get_launch_data())
        return Claims(message.get_launch_data())
    except Exception as error:  # the library raises all kinds on a token that is not as it expects
        raise _refused(error) from None


def _check_times(token: dict[str, Any]) -> None:
    now = time.time()
    if now > token["exp"] + LEEWAY_SECONDS:
        raise ValueError("its token has expired")
    if now < token.get("nbf", 0) - LEEWAY_SECONDS:
        raise ValueError("its token is not valid yet, so this server's clock or the LMS's is wrong")


def _refused_by_the_lms(course: Course, values: dict[str, str]) -> Ex8Error:
    """Its words are unsigned, so they are shown only for a login that began here."""
    if not course.read(lti_logins.select().filter_by(state=values.get("state", ""))):
        return _refused(USED_UP)
    return _refused(f"the LMS says “{values.get('error_description') or values['error']}”")


def _use_up_login(course: Course, nonce: str, state: str) -> None:
    delete = lti_logins.delete().filter_by(nonce=nonce, state=state)
    with course.writing() as connection:
        deleted = connection.execute(delete.where(lti_logins.c.ends_at > time.time())).rowcount
        if not deleted:
            raise _refused(USED_UP)


def _require_welcome(course: Course, claims: Claims, is_deep_linking: bool) -> None:
    """Staff may come from any class, so that it can be approved. Students may come only from one that is."""
    if claims.person.is_a_test_user:
        raise Ex8Error(
            "The link works. A test student gets no page here, so that the gradebook has real students only."
        )
    if claims.person.is_staff:
        return
    if is_deep_linking or not claims.person.role:
        raise _refused("it is not for your role in that class")
    known_class = read_classes(course).get(claims.class_id)
    if not (known_class and known_class.is_approved):
        raise _refused("the staff of this course have not connected that class")


def _record_class(term: Term, claims: Claims, is_deep_linking: bool) -> LmsClass:
    assignments = term.names()
    with changing_class(term.course, claims.class_id, claims.class_title) as lms_class:
        if claims.roster_url:
            lms_class.roster_url = claims.roster_url
        if claims.product:
            lms_class.product = claims.product
        if not lms_class.asked_by and not lms_class.is_approved:
            lms_class.asked_by = claims.person.name or claims.person.email
        lms_class.note_if_staff(claims.person)
        lms_class.unconfirmed.pop(claims.person.id, None)
        if claims.column_url and not is_deep_linking:  # while choosing, the teacher has yet to say what it is for
            column = lms_class.note_link(claims.column_url, claims.link_title, claims.named_assignment, assignments)
            if claims.person.is_staff and claims.due is not None:
                column.due = claims.due
    return read_classes(term.course)[claims.class_id]


def _refused(why: object) -> Ex8Error:
    reason = clipped(str(why)).rstrip(".")
    return Ex8Error(f"The launch is refused: {reason}. Open the assignment from your LMS again.")


# The library expects a web framework's request, session and cookies. The classes below stand in for them.


@dataclass
class _Request:
    values: dict[str, str]

    def get_param(self, name: str) -> str | None:
        """A field of the form or the query."""
        return self.values.get(name)


@dataclass
class _LoginSecrets:
    """Catches what the library makes for one login."""

    nonce: str = ""
    state: str = ""

    def save_nonce(self, nonce: str) -> None:
        """The library takes this for its session."""
        self.nonce = nonce

    def set_cookie(self, name: str, *_: object) -> None:
        """The library names its cookie with the state."""
        self.state = name


class _Login(OIDCLogin[Any, Any, Any, Any, Any]):
    def __init__(self, values: dict[str, str], tool: Tool, secrets: _LoginSecrets) -> None:
        super().__init__(_Request(values), tool, session_service=secrets, cookie_service=secrets)

    def get_redirect(self, url: str) -> Any:
        """The page makes the response, so the address is enough."""
        return url


class _Message(MessageLaunch[Any, Any, Any, Any]):
    def __init__(self, values: dict[str, str], tool: Tool) -> None:
        unused = object()
        super().__init__(
            _Request(values), tool, session_service=unused, cookie_service=unused, requests_session=SessionWithTimeout()
        )

    def _get_request_param(self, key: str) -> Any:
        return self._request.get_param(key)
