"""Fits pylti1p3 to a course: its key, its registration, and its calls to the LMS."""

import time
from dataclasses import dataclass
from typing import Any

import requests
from jwcrypto.jwk import JWK
from pylti1p3.deployment import Deployment
from pylti1p3.registration import Registration
from pylti1p3.service_connector import REQUESTS_USER_AGENT, ServiceConnector
from pylti1p3.tool_config.abstract import ToolConfAbstract

from ex8.errors import Ex8Error
from ex8_staff.lti.platforms import ANY_DEPLOYMENT, platform_of
from ex8_staff.store.course import Course

WAIT_SECONDS = 10
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"


def _public_key(course: Course) -> str:
    private_key = JWK.from_pem(_private_key(course).encode())
    return private_key.export_to_pem().decode()


def _private_key(course: Course) -> str:
    """In PEM form. It is made when it is first needed."""
    if not course.get("lti_key"):
        key = JWK.generate(kty="RSA", size=2048)
        course.set_once("lti_key", key.export_to_pem(private_key=True, password=None).decode())
    return course.get("lti_key")


def public_keys(course: Course) -> dict[str, Any]:
    """The keyset with which the LMS checks what the course signs."""
    return {"keys": [Registration.get_jwk(_public_key(course))]}


class Tool(ToolConfAbstract[Any]):
    """The course's one registration, in the form that the library asks for."""

    def __init__(self, course: Course) -> None:
        platform = platform_of(course)
        if not platform:
            raise Ex8Error("This course is not connected to an LMS yet. Its staff can do that on their LMS page.")
        self.platform = platform
        self.registration = (
            Registration()
            .set_issuer(platform.issuer)
            .set_client_id(platform.client_id)
            .set_auth_login_url(platform.login_url)
            .set_auth_token_url(platform.token_url)
            .set_key_set_url(platform.keys_url)
            .set_tool_private_key(_private_key(course))
            .set_tool_public_key(_public_key(course))
        )

    def find_registration_by_issuer(self, iss: str, *_: Any, **__: Any) -> Any:
        """None for any LMS but the registered one."""
        return self.registration if iss == self.platform.issuer else None

    def find_deployment(self, iss: str, deployment_id: str) -> Deployment | None:
        """None unless the registration covers that deployment."""
        known = self.platform.deployment_id.replace(",", " ").split()
        if deployment_id in known or ANY_DEPLOYMENT in known:
            return Deployment().set_deployment_id(deployment_id)
        return None

    # These are for a tool with several registrations at one issuer.
    find_registration_by_params: Any = None
    find_deployment_by_params: Any = None


class SessionWithTimeout(requests.Session):
    """The library would wait for ever."""

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        """Every call to the LMS goes through here."""
        self.headers["User-Agent"] = REQUESTS_USER_AGENT
        options["timeout"] = WAIT_SECONDS
        return super().request(*arguments, **options)


@dataclass(frozen=True)
class _AccessToken:
    text: str
    use_until: float


class Connector(ServiceConnector):
    """Makes the calls for rosters and marks. It keeps each access token for half of its life."""

    def __init__(self, course: Course) -> None:
        super().__init__(Tool(course).registration, SessionWithTimeout())
        self._tokens: dict[str, _AccessToken] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token = self._tokens.get(scope_key)
        if token and time.time() < token.use_until:
            return token.text
        return None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = _AccessToken(access_token, use_until=time.time() + float(expires_in) / 2)
