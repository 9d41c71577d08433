"""Fits pylti1p3 to a course: its key, its registration, and its calls to the LMS."""

import time
from typing import Any

import requests
from jwcrypto.jwk import JWK
from pylti1p3.deployment import Deployment
from pylti1p3.registration import Registration
from pylti1p3.service_connector import REQUESTS_USER_AGENT, ServiceConnector
from pylti1p3.tool_config.abstract import ToolConfAbstract

from ex8.errors import Ex8Error
from ex8_staff.course.store import Course
from ex8_staff.lti.records import platform_of

WAIT_SECONDS = 10


def own_key(course: Course) -> JWK:
    if not course.get("lti_key"):
        course.set_once("lti_key", JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode())
    return JWK.from_pem(course.get("lti_key").encode())


def public_keys(course: Course) -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(own_key(course).export_to_pem().decode())]}


class Tool(ToolConfAbstract[Any]):
    def __init__(self, course: Course) -> None:
        if not (platform := platform_of(course)):
            raise Ex8Error("This course is not connected to an LMS yet. Its staff can do that on their LMS page.")
        self.platform, key = platform, own_key(course)
        self.registration = (
            Registration()
            .set_issuer(platform.issuer)
            .set_client_id(platform.client_id)
            .set_auth_login_url(platform.login_url)
            .set_auth_token_url(platform.token_url)
            .set_key_set_url(platform.keys_url)
            .set_tool_private_key(course.get("lti_key"))
            .set_tool_public_key(key.export_to_pem().decode())
        )

    def find_registration_by_issuer(self, iss: str, *_: Any, **__: Any) -> Any:
        return self.registration if iss == self.platform.issuer else None

    def find_deployment(self, iss: str, deployment_id: str) -> Deployment | None:
        known = self.platform.deployment_id.replace(",", " ").split()
        return Deployment().set_deployment_id(deployment_id) if deployment_id in known else None

    # These are for a tool with several registrations at one issuer.
    find_registration_by_params: Any = None
    find_deployment_by_params: Any = None


class Patience(requests.Session):
    """The library would wait for ever."""

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        self.headers["User-Agent"] = REQUESTS_USER_AGENT
        options["timeout"] = WAIT_SECONDS
        return super().request(*arguments, **options)


class Connector(ServiceConnector):
    def __init__(self, course: Course) -> None:
        super().__init__(Tool(course).registration, Patience())
        self._tokens: dict[str, tuple[str, float]] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, ends = self._tokens.get(scope_key, (None, 0))
        return token if time.time() < ends else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.time() + float(expires_in) / 2
