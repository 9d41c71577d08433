"""The two steps of a launch. The library checks the token; here its nonce is used up, and tied to one browser."""

import time
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.course.policy import Policy
from ex8_staff.course.store import Course
from ex8_staff.course.tables import lti_logins
from ex8_staff.lti.records import CLAIM, LmsClass, Person, change_class, read_classes
from ex8_staff.lti.tool import Patience, Tool

LOGIN_SECONDS = 600


@dataclass
class Launch:
    person: Person
    lms_class: LmsClass
    choice: tuple[str, str] | None = None  # for deep linking: where to post, and the signed link


def begin(course: Course, values: dict[str, str], launch_url: str) -> tuple[str, str]:
    """Where to send the browser, and the state that it must bring back."""
    made: dict[str, Any] = {}
    login: Any = _Login(
        _request(values),
        Tool(course),
        session_service=_any(save_nonce=lambda nonce: made.update(nonce=nonce)),
        cookie_service=_any(set_cookie=lambda state, *_: made.update(state=state)),
    )
    try:
        url = login.get_redirect_object(launch_url)
    except Exception as error:
        raise _refused(error) from None
    with course.writing() as connection:
        connection.execute(lti_logins.delete().where(lti_logins.c.ends_at < time.time()))
        connection.execute(lti_logins.insert().values(**made, ends_at=time.time() + LOGIN_SECONDS))
    return url, made["state"]


def finish(course: Course, values: dict[str, str], is_our_browser: bool, launch_url: str) -> Launch:
    """Choosing a link signs nobody in, so it alone needs no cookie, and can stay in the LMS's frame."""
    message: Any = _Message(
        _request(values), Tool(course), session_service=_any(), cookie_service=_any(), requests_session=Patience()
    )
    # A clock that is a second behind the LMS's would refuse every launch for its `iat`.
    message.set_auto_validation(False).set_jwt_verify_options(
        {"verify_aud": False, "verify_iat": False, "require": ["exp", "sub"]}
    )
    try:
        message.validate_jwt_format().validate_registration().validate_jwt_signature().validate_deployment().validate_message()
        claims = message.get_launch_data()
        person, context = _person(claims), claims[f"{CLAIM}context"]
        class_id, title = clipped(str(context["id"])), clipped(str(context.get("title") or ""))
    except Exception as error:  # the library raises all kinds on a token that is not as it expects
        raise _refused(error) from None
    begun = lti_logins.delete().filter_by(nonce=clipped(str(claims.get("nonce"))), state=values.get("state", ""))
    with course.writing() as connection:
        if not connection.execute(begun.where(lti_logins.c.ends_at > time.time())).rowcount:
            raise _refused("it is too old, or has been used already")
    if not (is_our_browser or message.is_deep_link_launch()):
        raise _refused("this browser did not begin it, or blocks its cookie")
    if person.role != "staff" and (message.is_deep_link_launch() or not person.role):
        raise _refused("it is not for your role in that class")
    known = read_classes(course).get(class_id)
    if person.role != "staff" and not (known and known.is_approved):
        raise _refused("the staff of this course have not connected that class")
    learned: dict[str, Any] = _services(claims) | ({} if known else {"asked_by": person.name or person.email})
    launch = Launch(person, change_class(course, class_id, title, **learned))
    if message.is_deep_link_launch():
        settings = claims["https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"]
        if not str(settings.get("deep_link_return_url")).startswith(("https://", "http://")):
            raise _refused("it gives no address to return to")
        launch.choice = (
            settings["deep_link_return_url"],
            message.get_deep_link().get_response_jwt([_link(course, launch_url)]),
        )
    return launch


def _person(claims: dict[str, Any]) -> Person:
    canvas_id = str((claims.get(f"{CLAIM}custom") or {}).get("canvas_user_id", ""))
    texts = claims.get("name"), claims.get("email"), (claims.get(f"{CLAIM}lis") or {}).get("person_sourcedid")
    name, email, school_id = (str(text or "").strip() for text in texts)
    return Person(
        clipped(claims["sub"]),
        list(map(str, claims[f"{CLAIM}roles"])),
        name,
        email,
        school_id,
        canvas_id * canvas_id.isdecimal(),
    )


def _services(claims: dict[str, Any]) -> dict[str, Any]:
    roster = (claims.get("https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice") or {}).get(
        "context_memberships_url"
    )
    column = (claims.get("https://purl.imsglobal.org/spec/lti-ags/claim/endpoint") or {}).get("lineitem")
    link = claims.get(f"{CLAIM}resource_link") or {}
    found = {"roster_url": roster, "launched": column and (column, clipped(str(link.get("title") or link.get("id"))))}
    return {name: value for name, value in found.items() if value}


def _link(course: Course, launch_url: str) -> DeepLinkResource:
    policy = Policy.of(course.settings())
    title, column = policy.folder.exercise.title, LineItem().set_score_maximum(sum(policy.points.values()))
    return DeepLinkResource().set_url(launch_url).set_title(title).set_lineitem(column.set_label(title))


def _refused(why: object) -> Ex8Error:
    return Ex8Error(f"The launch is refused: {clipped(str(why)).rstrip('.')}. Open the assignment from your LMS again.")


def _any(**members: Any) -> Any:
    return SimpleNamespace(**members)


def _request(values: dict[str, str]) -> Any:
    return _any(get_param=values.get)


class _Login(OIDCLogin[Any, Any, Any, Any, Any]):
    def get_redirect(self, url: str) -> Any:
        return url


class _Message(MessageLaunch[Any, Any, Any, Any]):
    def _get_request_param(self, key: str) -> Any:
        return self._request.get_param(key)
