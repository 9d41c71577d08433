"""Work is timed as it arrives, whatever holds the server up. Each test holds it up with a lock of its own."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime

import pytest
import requests
from limits import RateLimitItemPerMinute

from ex8_staff.endpoint import api
from ex8_staff.server.app import app_for
from ex8_staff.store import accounts
from ex8_staff.store.course import Course
from ex8_staff.web import downloads
from tests.courses import sent_in
from tests.servers import in_a_thread
from tests.support import SOLVED, notebook, wait_until
from tests.visitors import Person, Student, enrolled

MB = 2**20


class Server:
    """The real server, in a thread and with no grader, watched for how much it has read."""

    def __init__(self, course, token):
        self.folder = course.folder
        self.token = token
        self.app = app_for(course)
        self.bytes_read = 0
        self.has_read_a_body = threading.Event()

    async def watched(self, scope, receive, send):
        async def watching():
            message = await receive()
            self.bytes_read += len(message.get("body", b""))
            if message["type"] == "http.request" and not message["more_body"]:
                self.has_read_a_body.set()
            return message

        await self.app(scope, watching, send)

    def now(self):
        """A moment after all that the event loop was doing."""
        requests.get(f"{self.url}/openapi.json", timeout=30)
        return time.time()

    def hand_in_times(self):
        with Course(self.folder) as course:
            return [datetime.fromisoformat(sent.label.handed_in).timestamp() for sent in sent_in(course)]


@pytest.fixture
def server(folder):
    [token] = enrolled(folder, 1)
    with Course(folder) as course:
        server = Server(course, token)
        with in_a_thread(server.watched) as url:
            server.url = url
            yield server


@contextmanager
def stalled(module, name):
    """Calls of this function wait until the block ends. Yields the list of those that have begun."""
    function, released, calls = getattr(module, name), threading.Event(), []

    def waiting(*arguments):
        calls.append(arguments)
        released.wait()
        return function(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, name, waiting)
        try:
            yield calls
        finally:
            released.set()


@contextmanager
def locked_database(server, threads):
    with Course(server.folder) as course, course.writing() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("LOCK TABLE tokens, sign_ins, submissions")
        yield


@contextmanager
def every_thread_in_a_sign_in_lookup(server, threads):
    visitor = Person(server.url, token=server.token)
    with stalled(accounts, "signed_in") as calls:
        for _ in range(5):
            threads.submit(visitor.open)
        wait_until(lambda: len(calls) >= 3)
        yield


def by_endpoint(server, size):
    body = json.dumps({"cells": SOLVED}) + " " * size
    return lambda: Student(server.url, server.token).put(data=body)


def by_upload(server, size):
    student = Person(server.url, token=server.token)
    page = student.open().text
    return lambda: student.fill("hand-in", {"file": ("ex8.ipynb", notebook(SOLVED) + " " * size)}, page=page)


@pytest.mark.parametrize("hold_up", [locked_database, every_thread_in_a_sign_in_lookup])
@pytest.mark.parametrize("route", [by_endpoint, by_upload])
def test_work_is_timed_before_it_waits(server, route, hold_up):
    for size in (0, 7 * MB):
        send = route(server, size)
        with ThreadPoolExecutor(6) as threads, hold_up(server, threads):
            server.has_read_a_body.clear()
            reply = threads.submit(send)
            assert server.has_read_a_body.wait(20)
            deadline = server.now()
        assert reply.result().ok
        assert max(server.hand_in_times()) < deadline
    assert len(server.hand_in_times()) == 2


def test_reading_one_submissions_code_does_not_block_the_event_loop(server):
    with ThreadPoolExecutor(2) as threads, stalled(api, "work_from") as calls:
        threads.submit(by_endpoint(server, 0))
        wait_until(lambda: len(calls) == 1)
        threads.submit(by_endpoint(server, 0))
        wait_until(lambda: len(calls) == 2)
        deadline = server.now()
    assert [moment < deadline for moment in server.hand_in_times()] == [True, True]


@pytest.mark.parametrize("route", [by_endpoint, by_upload])
def test_a_body_that_is_still_arriving_at_the_deadline_is_late(server, route, monkeypatch):
    send, send_whole, deadlines = route(server, 0), requests.Session.send, []

    def in_two_pieces(body):
        server.bytes_read = 0
        yield body[:-1]
        wait_until(lambda: server.bytes_read == len(body) - 1)
        deadlines.append(time.time())
        yield body[-1:]

    def send_slowly(session, request, **options):
        if request.body:
            request.body = in_two_pieces(request.body.encode() if isinstance(request.body, str) else request.body)
        return send_whole(session, request, **options)

    monkeypatch.setattr(requests.Session, "send", send_slowly)
    assert send().ok
    assert server.hand_in_times()[0] > deadlines[0]


def test_handout_downloads_hold_up_nobody_else(server):
    student = Person(server.url, token=server.token)
    with ThreadPoolExecutor(6) as threads, stalled(downloads, "download") as calls:
        handouts = [threads.submit(student.open, "handout.zip") for _ in range(6)]
        wait_until(lambda: calls)
        assert by_upload(server, 0)().ok
        sender = Student(server.url, server.token)
        assert sender.get(sender.send()).ok
    assert all(handout.result().ok for handout in handouts)


def test_a_strangers_upload_is_not_read(server):
    [cookie] = Person(server.url, token=server.token).cookies
    server.bytes_read = 0
    for cookies in ({}, {cookie.name: f"x{cookie.value}"}):
        reply = requests.post(f"{server.url}/hand-in", files={"file": ("a.py", b" " * 2 * MB)}, cookies=cookies)
        assert reply.status_code == 401 and "NOT submitted" in reply.text
    assert server.bytes_read == 0


def test_a_students_upload_to_a_page_of_the_staffs_is_not_read(server):
    student = Person(server.url, token=server.token)
    page = student.open().text
    server.bytes_read = 0
    assert student.fill("work", {"file": ("a.py", b" " * 2 * MB)}, page=page).status_code == 403
    assert server.bytes_read == 0


def test_only_a_known_token_is_told_what_is_wrong_with_its_body(server):
    known, unknown = Student(server.url, server.token), Student(server.url, "ex8_unknown")
    too_many_lines = json.dumps({"cells": ["a\n" * 20_002]})
    for body, status in ((" " * 9 * MB, 413), (too_many_lines, 413), ("{", 422), ('{"cells": []}'.ljust(8 * MB), 202)):
        assert known.put(data=body).status_code == status
        assert unknown.put(data=body).status_code == 401


def test_work_that_was_stored_is_never_answered_with_429(server, monkeypatch):
    monkeypatch.setattr(api, "RECEIPT_REQUESTS", RateLimitItemPerMinute(0))
    student = Student(server.url, server.token)
    ticket = student.send()
    assert student.get(ticket).status_code == 429
    assert student.put(ticket, json={"cells": SOLVED}).status_code == 202
    assert len(server.hand_in_times()) == 1
