"""A course's pages and endpoint, served from the test's process."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from ex8_staff.server.app import app_for
from ex8_staff.store.course import Course


@contextmanager
def in_a_thread(app):
    """Serve this ASGI app on loopback. Yields its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(app, interface="asgi3", log_config=None))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serving_without_grading(folder):
    """The real app on the real database. It starts at once, where `ex8 serve` takes seconds. Yields its address."""
    with Course(folder) as course, in_a_thread(app_for(course)) as url:
        yield url
