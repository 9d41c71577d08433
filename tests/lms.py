"""An LMS on loopback. Open edX's own code makes and checks every token; the pages around it are ours."""

import html
import importlib.util
import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import ModuleType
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

LEARNER = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"


def new_key():
    return JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode()


class Platform:
    def __init__(self, url, tool):
        self.url, self.tool, self.key = url, tool, new_key()
        self.scores, self.links, self.members, self.is_down = [], [], [], False
        self.registration = {"issuer": url, "client_id": "client", "deployment_id": "1"} | {
            f"{name}_url": f"{url}/{name}" for name in ("login", "token", "keys")
        }

    def consumer(self, **changes):
        tool = self.tool
        own = {"iss": self.url, "client_id": "client", "deployment_id": "1", "rsa_key": self.key} | changes
        consumer = LtiAdvantageConsumer(
            lti_oidc_url=f"{tool}/lti-login",
            lti_launch_url=f"{tool}/lti-launch",
            redirect_uris=[f"{tool}/lti-launch", f"{tool}/lti-choose"],
            rsa_key_id="key",
            tool_keyset_url=f"{tool}/lti-keys",
            **own,
        )
        consumer.enable_ags(f"{self.url}/items", f"{self.url}/items/1")
        consumer.enable_nrps(f"{self.url}/members")
        consumer.enable_deep_linking(f"{tool}/lti-choose", f"{self.url}/chosen")
        return consumer

    def start(self, user, role="student", context="class-1", choosing="", email=None):
        """The address that begins a launch."""
        kind = "LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest"
        data = Lti1p3LaunchData(
            user, role, "config", f"link {context} {role}", email=email, context_id=context, message_type=kind
        )
        return self.consumer().prepare_preflight_url(data)

    def signed(self, asked, **changes):
        """The form that ends it."""
        data, consumer = get_data_from_cache(asked["lti_message_hint"]), self.consumer(**changes)
        consumer.client_id, asked = changes.get("client_id", "client"), asked | changes
        consumer.set_user_data(data.user_id, data.user_role, f"<i>{data.user_id}", data.email)
        consumer.set_resource_link_claim("link-1", title="Week 8")
        consumer.set_context_claim(data.context_id, context_title=f"Title of {data.context_id}")
        return consumer.generate_launch_request(asked)

    def answer(self, path, values, body, bearer):
        if path == "/course":
            return f'<iframe width="900" height="500" src="{html.escape(self.start(**values))}"></iframe>'
        if path == "/login":
            fields = "".join(f'<input name="{name}" value="{value}">' for name, value in self.signed(values).items())
            form = f'<form method="post" action="{values["redirect_uri"]}">{fields}</form>'
            return f"{form}<script>document.forms[0].submit()</script>"
        if path == "/chosen":
            self.links += self.consumer().check_and_decode_deep_linking_token(dict(parse_qsl(body))["JWT"])
            return "Added"
        if path in ("/keys", "/token"):
            consumer = self.consumer()
            return consumer.get_public_keyset() if path == "/keys" else consumer.access_token(dict(parse_qsl(body)))
        scope = "lti-nrps/scope/contextmembership.readonly" if path == "/members" else "lti-ags/scope/score"
        assert self.consumer().check_token(bearer, [f"https://purl.imsglobal.org/spec/{scope}"]) and not self.is_down
        if path == "/members":
            return {"members": self.members}
        assert path == "/items/1/scores"
        self.scores.append(json.loads(body))
        return {}


@contextmanager
def lms(tool):
    """It is `localhost` and the tool is 127.0.0.1, so a browser takes them for different sites."""

    def respond(request):
        address, body = (
            urlsplit(request.path),
            request.rfile.read(int(request.headers.get("Content-Length", 0))).decode(),
        )
        try:
            bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
            status, reply = 200, platform.answer(address.path, dict(parse_qsl(address.query)), body, bearer)
        except AssertionError:
            status, reply = 503, "Down for repairs"
        kind, text = ("text/html", reply) if isinstance(reply, str) else ("application/json", json.dumps(reply))
        request.wfile.write(f"HTTP/1.0 {status} X\r\nContent-Type: {kind}\r\n\r\n{text}".encode())

    methods = {"do_GET": respond, "do_POST": respond, "log_message": lambda *_: None}
    with ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (BaseHTTPRequestHandler,), methods)) as server:
        platform = Platform(f"http://localhost:{server.server_port}", tool)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield platform
        finally:
            server.shutdown()
