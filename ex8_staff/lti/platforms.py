"""The LMS that a course is registered with."""

from dataclasses import asdict, astuple, dataclass

from ex8.config import is_safe
from ex8.errors import Ex8Error
from ex8_staff.lti.records import read_classes
from ex8_staff.store.course import Course

ANY_DEPLOYMENT = "*"


@dataclass(frozen=True)
class Platform:
    """What the LMS shows once the tool is added to it."""

    issuer: str
    client_id: str
    deployment_id: str  # or several, between commas or spaces, or ANY_DEPLOYMENT
    login_url: str
    token_url: str
    keys_url: str


def platform_of(course: Course) -> Platform | None:
    """The LMS that the course is registered with, if any."""
    stored = course.get("lti")
    return Platform(**stored) if stored else None


def register(course: Course, platform: Platform) -> None:
    """Checks and saves the registration."""
    if not all(astuple(platform)):
        raise Ex8Error("Fill in all six fields. The LMS shows them once the tool is added.")
    for url in (platform.login_url, platform.token_url, platform.keys_url):
        if not (url.startswith(("https://", "http://")) and is_safe(url)):
            raise Ex8Error(f"{url} must be an https:// address.")
    require_same_lms(course, platform.issuer)
    course.set("lti", asdict(platform))


def require_same_lms(course: Course, issuer: str) -> None:
    """The issuer cannot change once a class has launched the course."""
    before = platform_of(course)
    if before and before.issuer != issuer and read_classes(course):
        raise Ex8Error("This course has been launched from another LMS, whose ids would mean other people in this one.")
