"""A local server that answers however a test likes."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def fake_server(respond):
    """Yields its address. `respond` gets each request."""

    class Handler(BaseHTTPRequestHandler):
        do_GET = do_PUT = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def replying(status, body=b"", headers=""):
    """A `respond` that always gives this reply."""
    reply = f"HTTP/1.0 {status} X\r\n{headers}\r\n".encode() + body
    return lambda request: request.wfile.write(reply)
