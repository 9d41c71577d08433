"""A browser's part in a launch."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from requests import Response

from tests.visitors import Person


class Launched(NamedTuple):
    person: Person
    reply: Response


def begun(platform, user, **details):
    """A browser that is halfway through a launch, and what our server has asked of the LMS."""
    person = Person(platform.tool)
    sent_on = person.get(platform.start(user, **details), allow_redirects=False).headers["Location"]
    return person, dict(parse_qsl(urlsplit(sent_on).query))


def launch(platform, user, roles=None, **details):
    person, asked = begun(platform, user, **details)
    return Launched(person, person.post(asked["redirect_uri"], platform.signed(asked, roles)))
