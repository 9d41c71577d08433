"""An LMS on loopback. Open edX's own code makes and checks every token; the pages around it are ours."""

import html
import importlib.util
import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import ModuleType
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from jwcrypto.jwk import JWK

settings.configure(PLATFORM_NAME="Test", SECRET_KEY="test")
# Its own __init__ needs a whole Open edX.
package = ModuleType("lti_consumer")
package.__path__ = importlib.util.find_spec("lti_consumer").submodule_search_locations
sys.modules["lti_consumer"] = package

from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer  # noqa: E402
from lti_consumer.utils import get_data_from_cache  # noqa: E402

ROLES = "https://purl.imsglobal.org/spec/lti/claim/roles"
LEARNER = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"


class Link(NamedTuple):
    """A graded link in the LMS."""

    column: int = 1
    assignment: str = ""  # that it names


def new_key():
    return JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode()


class Platform:
    """The LMS at `url`, with our server at `tool` added to it."""

    def __init__(self, url, tool):
        self.url = url
        self.tool = tool
        self.key = new_key()
        self.members = []  # its roster
        self.scores = []  # that it has been sent
        self.links = []  # that teachers have added
        self.gradebook = {}  # the points in each cell, by column and user
        self.opened = Link()  # the link that launches come from
        self.is_down = False
        self.registration = {
            "issuer": url,
            "client_id": "client",
            "deployment_id": "1",
            "login_url": f"{url}/login",
            "token_url": f"{url}/token",
            "keys_url": f"{url}/keys",
        }

    def consumer(self, **changes):
        """Open edX's side of LTI. With `changes`, it is not the LMS that was registered."""
        identity = {"iss": self.url, "client_id": "client", "deployment_id": "1", "rsa_key": self.key} | changes
        consumer = LtiAdvantageConsumer(
            lti_oidc_url=f"{self.tool}/lti-login",
            lti_launch_url=f"{self.tool}/lti-launch",
            redirect_uris=[f"{self.tool}/lti-launch", f"{self.tool}/lti-choose"],
            rsa_key_id="key",
            tool_keyset_url=f"{self.tool}/lti-keys",
            **identity,
        )
        consumer.enable_ags(f"{self.url}/items", f"{self.url}/items/{self.opened.column}")
        consumer.enable_nrps(f"{self.url}/members")
        consumer.enable_deep_linking(f"{self.tool}/lti-choose", f"{self.url}/chosen")
        return consumer

    def start(self, user, role="student", context="class-1", choosing="", email=None):
        """The address that begins a launch."""
        kind = "LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest"
        data = Lti1p3LaunchData(
            user, role, "config", f"link {context} {role}", email=email, context_id=context, message_type=kind
        )
        return self.consumer().prepare_preflight_url(data)

    def signed(self, asked, roles=None, **changes):
        """The form that ends a launch, in answer to what the tool `asked`."""
        data = get_data_from_cache(asked["lti_message_hint"])
        consumer = self.consumer(**changes)
        consumer.set_user_data(data.user_id, data.user_role, f"<i>{data.user_id}", data.email)
        consumer.set_resource_link_claim(f"link-{self.opened.column}", title=f"Column {self.opened.column}")
        if self.opened.assignment:
            consumer.set_custom_parameters({"ex8_assignment": self.opened.assignment})
        if roles:
            consumer.lti_claim_user_data[ROLES] = roles
        consumer.set_context_claim(data.context_id, context_title=f"Title of {data.context_id}")
        return consumer.generate_launch_request(asked | changes)

    def answer(self, path, query, body, bearer):
        """A page as text, or JSON as a dict. A failed assertion becomes HTTP 503."""
        if path == "/course":
            return f'<iframe width="900" height="500" src="{html.escape(self.start(**query))}"></iframe>'
        if path == "/login":
            return form_that_posts_itself(query["redirect_uri"], self.signed(query))
        if path == "/chosen":
            token = dict(parse_qsl(body))["JWT"]
            self.links += self.consumer().check_and_decode_deep_linking_token(token)
            return "Added"
        if path == "/keys":
            return self.consumer().get_public_keyset()
        if path == "/token":
            return self.consumer().access_token(dict(parse_qsl(body)))

        assert not self.is_down
        if path == "/members":
            assert self.consumer().check_token(bearer, [ROSTER_SCOPE])
            return {"members": self.members}
        assert path.endswith("/scores")
        column = int(path.removeprefix("/items/").removesuffix("/scores"))
        assert self.consumer().check_token(bearer, [SCORE_SCOPE])
        score = json.loads(body)
        self.scores.append(score)
        if "scoreGiven" in score:
            self.gradebook[column, score["userId"]] = score["scoreGiven"]
        else:
            self.gradebook.pop((column, score["userId"]), None)
        return {}


def form_that_posts_itself(url, values):
    fields = "".join(f'<input name="{name}" value="{value}">' for name, value in values.items())
    return f'<form method="post" action="{url}">{fields}</form><script>document.forms[0].submit()</script>'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            reply = self.server.platform.answer(address.path, query, body, bearer)
        except AssertionError:
            self.reply(503, "text/html", "Down for repairs")
            return
        if isinstance(reply, str):
            self.reply(200, "text/html", reply)
        else:
            self.reply(200, "application/json", json.dumps(reply))

    do_POST = do_GET

    def reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def lms(tool):
    """It is `localhost` and the tool is 127.0.0.1, so a browser takes them for different sites."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.platform = Platform(f"http://localhost:{server.server_port}", tool)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.platform
        finally:
            server.shutdown()
