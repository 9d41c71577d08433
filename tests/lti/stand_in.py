"""What the simulated Moodle and Canvas have in common: HTTPS on loopback, LTI's tokens, and a few bare pages."""

import datetime
import html
import ipaddress
import json
import secrets
import ssl
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

SPEC = "https://purl.imsglobal.org/spec/"
CORE = f"{SPEC}lti/claim/"
TOOL = f"{SPEC}lti-tool-configuration"
SCORE_SCOPE = f"{SPEC}lti-ags/scope/score"
ROSTER_SCOPE = f"{SPEC}lti-nrps/scope/contextmembership.readonly"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
CLASS = "class-1"


@cache
def private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def write_certificate(path):
    """For localhost and 127.0.0.1, signed by itself, with its key."""
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    now = datetime.datetime.now(datetime.timezone.utc)
    day = datetime.timedelta(days=1)
    hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
    builder = x509.CertificateBuilder(name, name, private_key().public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.SubjectAlternativeName(hosts), False).sign(private_key(), hashes.SHA256())
    pem = serialization.Encoding.PEM
    key = private_key().private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + key)
    return path


@dataclass
class User:
    kind: str = "student"  # or "teacher", "assistant" or "test student"
    name: str = ""
    email: str = ""
    school_id: str = ""
    number: int = 0  # Canvas's own
    sections: tuple = ()
    is_kept_to_sections: bool = False
    classes: tuple = (CLASS,)


@dataclass
class Activity:
    title: str
    custom: dict = field(default_factory=dict)
    lms_class: str = CLASS
    is_graded: bool = True
    opens_a_window: bool = False
    due: float | None = None
    own_dates: dict = field(default_factory=dict)  # by user
    attempts: int | None = None
    is_published: bool = True


@dataclass
class Reply:
    body: object  # a page as text, or else JSON
    status: int = 200
    reason: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    path: str
    query: dict
    body: str
    bearer: str
    host: str


class StandIn:
    """A subclass gives its product, its claims, and its answers about registration, rosters and scores."""

    product = ""

    def __init__(self, url, tool):
        self.url = url
        self.tool = tool
        self.users = {"teacher": User("teacher", "Teacher 01", "teacher-01@example.edu", number=1)}
        self.activities = {}  # by number
        self.registration = None  # what the tool asked for
        self.calls = []
        self.scores = []  # every one that was posted
        self.replies = {}  # by path, in place of the usual ones
        self.configuration_changes = {}
        self.registration_token = secrets.token_hex(8)
        self._access_tokens = {}

    # What people do in the LMS.

    def registration_address(self, pasted):
        query = {"openid_configuration": f"{self.url}/configuration", "registration_token": self.registration_token}
        return f"{pasted}&{urlencode(query)}"

    def add(self, activity):
        number = max(self.activities, default=0) + 1
        self.activities[number] = activity
        return number

    def start(self, user, activity=1, choosing=False, switched_role=False):
        """The address that begins a launch."""
        hint = json.dumps({"activity": int(activity), "choosing": bool(choosing), "switched_role": switched_role})
        target = f"{self.tool}/lti-choose" if choosing else f"{self.tool}/lti-launch"
        query = {"iss": self.url, "login_hint": user, "lti_message_hint": hint, "target_link_uri": target}
        return f"{self.registration['initiate_login_uri']}?{urlencode(query)}"

    def signed(self, asked, roles=None, **changes):
        """The form that ends a launch, in answer to what the tool `asked`."""
        assert asked["redirect_uri"] in self.registration["redirect_uris"]
        hint = json.loads(asked["lti_message_hint"])
        user_id = asked["login_hint"]
        user = self.users[user_id]
        activity = None if hint["choosing"] else self.activities[hint["activity"]]
        class_id = activity.lms_class if activity else CLASS
        now = int(time.time())
        claims = {"iss": self.url, "aud": "client", "sub": user_id, "iat": now, "exp": now + 60}
        claims |= {"nonce": asked["nonce"], "name": user.name, "email": user.email}
        core = {
            "version": "1.3.0",
            "deployment_id": self.deployment_id(class_id),
            "message_type": "LtiResourceLinkRequest" if activity else "LtiDeepLinkingRequest",
            "context": {"id": class_id, "title": f"Title of {class_id}"},
            "tool_platform": {"product_family_code": self.product},
            "roles": self.launch_roles("student" if hint["switched_role"] else user.kind),
            "lis": {"person_sourcedid": self.school_id(user)},
            "custom": self.custom(user_id, activity) | (activity.custom if activity else {}),
        }
        if activity:
            core["resource_link"] = {"id": f"link-{hint['activity']}", "title": activity.title}
            claims[f"{SPEC}lti-nrps/claim/namesroleservice"] = {
                "context_memberships_url": f"{self.url}/members/{class_id}"
            }
            column = {"lineitem": self.column_url(hint["activity"])} if activity.is_graded else {}
            claims[f"{SPEC}lti-ags/claim/endpoint"] = {"scope": [SCORE_SCOPE]} | column
        else:
            claims[f"{SPEC}lti-dl/claim/deep_linking_settings"] = {
                "deep_link_return_url": f"{self.url}/chosen",
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["iframe", "window"],
            }
        claims |= {CORE + name: value for name, value in core.items()} | changes
        return {"id_token": jwt.encode(claims, private_key(), "RS256", {"kid": "key"}), "state": asked["state"]}

    # What it answers.

    def answer(self, call):
        self.calls.append(call)
        if call.path in self.replies:
            return self.replies[call.path]
        first, _, rest = call.path.removeprefix("/").partition("/")
        if first == "members":
            assert ROSTER_SCOPE in self._access_tokens[call.bearer]
            return self.members(rest, call.query)
        if first == "items":
            assert SCORE_SCOPE in self._access_tokens[call.bearer]
            self.scores.append(json.loads(call.body))
            return self.take_score(int(rest.partition("/")[0]), self.scores[-1])
        page = getattr(self, f"at_{first}", None)
        return page(call) if page else Reply("No such page", 404)

    def at_configuration(self, call):
        configuration = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/login",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/register",
            f"{SPEC}lti-platform-configuration": {"product_family_code": self.product},
        }
        return Reply(configuration | self.configuration_changes)

    def at_register(self, call):
        asked = json.loads(call.body)
        if call.bearer != self.registration_token:
            return Reply({"errorMessage": "The token is not valid"}, 401)
        assert "id_token" in asked["response_types"]
        assert {"implicit", "client_credentials"} <= set(asked["grant_types"])
        assert (asked["token_endpoint_auth_method"], asked["application_type"]) == ("private_key_jwt", "web")
        assert asked["client_name"]
        assert asked[TOOL]["domain"] == urlsplit(asked[TOOL]["target_link_uri"]).netloc
        self.registration = asked
        return Reply(asked | {"client_id": "client", TOOL: asked[TOOL] | self.registered_details()})

    def at_keys(self, call):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key().public_key(), as_dict=True)
        return Reply({"keys": [key | {"kid": "key", "alg": "RS256"}]})

    def at_token(self, call):
        form = dict(parse_qsl(call.body))
        self._from_the_tool(form["client_assertion"], audience=f"{self.url}/token")
        scopes = form["scope"].split()
        assert set(scopes) <= set(self.registration["scope"].split())
        token = secrets.token_hex(8)
        self._access_tokens[token] = scopes
        return Reply({"access_token": token, "token_type": "Bearer", "expires_in": 3600})

    def at_login(self, call):
        fields = "".join(f'<input name="{name}" value="{value}">' for name, value in self.signed(call.query).items())
        form = f'<form method="post" action="{call.query["redirect_uri"]}" hidden>{fields}</form>'
        return Reply(f"{form}<script>document.forms[0].submit()</script>")

    def at_chosen(self, call):
        claims = self._from_the_tool(dict(parse_qsl(call.body))["JWT"], audience=self.url)
        for item in claims[f"{SPEC}lti-dl/claim/content_items"]:
            opens_a_window = item.get("window", {}).get("targetName") == "_blank"
            self.add(
                Activity(item["title"], item["custom"], is_graded="lineItem" in item, opens_a_window=opens_a_window)
            )
        return Reply("Added")

    def at_admin(self, call):
        """The administrator's page, which frames the pasted address and waits for the tool to finish."""
        if "url" not in call.query:
            return Reply('<form><input name="url" aria-label="URL"><button>Add the tool</button></form>')
        done = "if (event.data.subject == 'org.imsglobal.lti.close') document.body.innerText = 'The tool is added'"
        return Reply(
            f"{_frame(self.registration_address(call.query['url']))}<script>onmessage = event => {{{done}}}</script>"
        )

    def at_course(self, call):
        user = call.query["user"]
        if "choosing" in call.query:
            return Reply(_frame(self.start(user, choosing=True)))
        links = []
        for number, activity in self.activities.items():
            address = self.start(user, number)
            if activity.opens_a_window:
                links.append(f'<a target="_blank" href="{html.escape(address)}">{html.escape(activity.title)}</a>')
            else:
                links.append(_frame(address))
        return Reply("<br>".join(links))

    def _from_the_tool(self, token, audience):
        [key] = requests.get(self.registration["jwks_uri"], timeout=30).json()["keys"]
        return jwt.decode(token, jwt.PyJWK(key).key, ["RS256"], audience=audience, leeway=10)


def _frame(address):
    return f'<iframe width="900" height="500" src="{html.escape(address)}"></iframe>'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        call = Call(address.path, dict(parse_qsl(address.query)), body, bearer, self.headers["Host"])
        reply = self.server.lms.answer(call)
        is_a_page = isinstance(reply.body, str)
        content = (reply.body if is_a_page else json.dumps(reply.body)).encode()
        self.send_response(reply.status, reply.reason)
        self.send_header("Content-Type", "text/html" if is_a_page else "application/json")
        self.send_header("Content-Length", len(content))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def running(kind, tool, certificate):
    """It is `localhost` and the tool is 127.0.0.1, so a browser takes them for different sites."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.lms = kind(f"https://localhost:{server.server_port}", tool)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server.lms
        finally:
            server.shutdown()
