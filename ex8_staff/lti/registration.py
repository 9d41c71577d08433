"""Dynamic registration: the LMS's administrator pastes one address, and the two systems tell each other the rest."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from pylti1p3.dynamic_registration import DynamicRegistration

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.lti.failures import CALL_ERRORS, failure_of
from ex8_staff.lti.invitations import keep_invitation, take_invitation
from ex8_staff.lti.person import CANVAS_PARAMETERS
from ex8_staff.lti.platforms import ANY_DEPLOYMENT, Platform, register, require_same_lms
from ex8_staff.lti.tool import ROSTER_SCOPE, SCORE_SCOPE, SessionWithTimeout
from ex8_staff.store.course import Course

TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"


@dataclass(frozen=True)
class Registered:
    issuer: str
    product: str  # such as "moodle"
    invited_by: str


def accept(course: Course, address: str, key: str, configuration_url: str, token: str) -> Registered:
    """Register with the LMS that opened the invitation. If that fails, the invitation can be used again."""
    invitation = take_invitation(course, key)
    try:
        if not configuration_url:
            raise Ex8Error("This address is for an LMS to open. Paste it where your LMS adds a tool by its URL.")
        registration = _Registration(course, address, configuration_url, token)
        platform = registration.carry_out()
        register(course, platform)
    except Ex8Error:
        keep_invitation(course, invitation)
        raise
    return Registered(platform.issuer, registration.product, invitation.made_by)


def _origin(url: str) -> str:
    """As in https://lms.example.edu. Raises Ex8Error for anything but a plain HTTPS address."""
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname or "@" in parts.netloc or "\\" in parts.netloc:
        raise Ex8Error(f"Nothing was registered, because {clipped(url)} is not an https:// address.")
    return f"https://{parts.netloc.lower().removesuffix(':443')}"


class _SessionWithOneHost(SessionWithTimeout):
    """It calls that origin alone, and follows no redirect."""

    def __init__(self, origin: str) -> None:
        super().__init__()
        self._origin = origin

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Every call goes through here."""
        if _origin(request.url or "") != self._origin:
            raise Ex8Error(f"Nothing was registered, because {self._origin} named another host to register with.")
        options["allow_redirects"] = False
        response = super().send(request, **options)
        if response.is_redirect:
            raise Ex8Error(f"Nothing was registered, because {self._origin} answered with a redirect.")
        return response


class _Registration(DynamicRegistration):
    """What ex8 asks an LMS for. The library calls the methods whose names start with get."""

    client_name = "ex8"
    description = "Notebook assignments that are marked as they are handed in."

    def __init__(self, course: Course, address: str, configuration_url: str, token: str) -> None:
        self.product = ""
        self._course = course
        self._address = address
        self._configuration_url = configuration_url
        self._token = token

    def carry_out(self) -> Platform:
        """Raises Ex8Error, with the LMS's reason if it gave one."""
        try:
            platform: Any = self.register()
        except CALL_ERRORS as error:
            raise Ex8Error(f"Nothing was registered. {failure_of(error).words}") from None
        return platform

    def get_openid_configuration(self) -> dict[str, Any]:
        origin = _origin(self._configuration_url)
        with self.get_request_session() as session:  # Canvas wants the token here too
            response = session.get(self._configuration_url, headers={"Authorization": f"Bearer {self._token}"})
        response.raise_for_status()
        configuration = response.json()
        if _origin(configuration["issuer"]) != origin:
            raise Ex8Error(f"Nothing was registered, because {origin} says that it is another LMS.")
        require_same_lms(self._course, configuration["issuer"])
        for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
            _origin(configuration[name])
        self.product = configuration[PLATFORM].get("product_family_code", "")
        if self.product == "canvas":  # it names the school's own host, but goes by the token at the issuer's too
            configuration["registration_endpoint"] = origin + urlsplit(configuration["registration_endpoint"]).path
        return configuration

    def lti_registration_data(self) -> dict[str, Any]:
        data = super().lti_registration_data()
        del data["logo_uri"]
        if self.product == "canvas":
            data[TOOL]["custom_parameters"] = CANVAS_PARAMETERS
            data[TOOL]["https://canvas.instructure.com/lti/privacy_level"] = "public"
            data[TOOL]["messages"][0]["placements"] = ["assignment_selection"]
        return data

    def complete_registration(self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]) -> Any:
        deployment = openid_registration[TOOL].get("deployment_id")
        if self.product == "canvas":  # it makes another each time that the tool is added to a course or an account
            deployment = None
        return Platform(
            issuer=openid_configuration["issuer"],
            client_id=str(openid_registration["client_id"]),
            deployment_id=str(deployment or ANY_DEPLOYMENT),
            login_url=openid_configuration["authorization_endpoint"],
            token_url=openid_configuration["token_endpoint"],
            keys_url=openid_configuration["jwks_uri"],
        )

    def get_request_session(self) -> requests.Session:
        return _SessionWithOneHost(_origin(self._configuration_url))

    def get_openid_configuration_endpoint(self) -> str:
        return self._configuration_url

    def get_registration_token(self) -> str:
        return self._token

    def get_initiate_login_uri(self) -> str:
        return f"{self._address}/lti-login"

    def get_jwks_uri(self) -> str:
        return f"{self._address}/lti-keys"

    def get_target_link_uri(self) -> str:
        return f"{self._address}/lti-launch"

    def get_redirect_uris(self) -> list[str]:
        return [f"{self._address}/lti-launch", f"{self._address}/lti-choose"]

    def get_messages(self) -> list[dict[str, str]]:
        return [{"type": "LtiDeepLinkingRequest", "target_link_uri": f"{self._address}/lti-choose", "label": "ex8"}]

    def get_domain(self) -> str:
        return urlsplit(self._address).netloc

    def get_scopes(self) -> list[str]:
        return [SCORE_SCOPE, ROSTER_SCOPE]

    def get_claims(self) -> list[str]:
        return ["iss", "sub", "name", "email"]

    def get_logo_uri(self) -> str:
        return ""
