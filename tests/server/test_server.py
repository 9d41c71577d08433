"""The endpoint, as a real server on each database."""

import asyncio
import json
import os
import re
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from limits import RateLimitItemPerMinute

from ex8_staff.endpoint import api, holding
from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from tests.courses import results_in, sent_in
from tests.servers import serving_without_grading
from tests.support import (
    COFI,
    EIGHTY,
    GAUSSIAN,
    POINTS,
    SOLVED,
    ex8,
    notebook,
    outcomes,
    save,
    serving,
    starting_with,
    table,
    wait_until,
    zipped,
)
from tests.visitors import Student, enrolled, score

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def served(folder):
    tokens = enrolled(folder, 3)
    with serving(folder) as (url, _):
        yield url, *(Student(url, token) for token in tokens[:2])


@pytest.fixture
def without_grading(folder):
    tokens = enrolled(folder, 2)
    with serving_without_grading(folder) as url:
        yield url, Student(url, tokens[0]), Student(url, tokens[1])


def grades(folder):
    ex8("export", "--to", "csv", "--course", folder)
    return outcomes(table(folder / "grades.csv"))


def stored(folder):
    with Course(folder) as course:
        return sent_in(course), results_in(course)


def test_code_cannot_look_its_answer_up(served):
    _, student, _ = served
    looks_it_up = f"def selectThreshold(yval, pval):\n    return open({str(ROOT / 'ex8_key.json')!r}).read(), 1"
    assert score(student.submit([SOLVED[0], "def estimateGaussian(X):\n    return X[0], X[0]", looks_it_up])) == 0


def test_one_request_can_wait_for_the_marks(served):
    _, student, _ = served
    student.submit()  # so that the exercise is loaded
    ticket = student.send([*EIGHTY, "import time; time.sleep(0.3)"])
    assert score(student.get(ticket, wait=8).json()) == 80


def test_a_wait_ends_with_no_marks_and_is_only_for_the_sender(without_grading):
    _, student, other = without_grading
    ticket = student.send()
    assert student.get(ticket, wait=0.1).json()["verdicts"] is None
    assert other.get(ticket, wait=8).status_code == 404
    assert [student.get(ticket, wait=wait).status_code for wait in (9, -1, "nan", "soon")] == [422] * 4


def test_only_so_many_requests_are_held(folder, monkeypatch):
    monkeypatch.setattr(holding, "MAX_HELD", 2)
    enrolled(folder, 1)

    async def are_held(course, submissions):
        held = holding.Holding(course)
        waits = [asyncio.create_task(held.until_graded(submission, 60)) for submission in submissions]
        await asyncio.sleep(0)
        return [not wait.done() for wait in waits]

    with Course(folder) as course:
        assert asyncio.run(are_held(course, [1, 1, 2, 3])) == [True, False, True, False]


def test_a_ticket_that_is_sent_again_keeps_its_first_code(served):
    _, student, _ = served
    ticket = student.send(EIGHTY)
    receipt = student.receipt(ticket)
    assert student.put(ticket, json={"cells": SOLVED}).status_code == 202
    assert student.receipt(ticket) == receipt


def test_a_ticket_is_known_only_to_its_sender(without_grading):
    url, first, second = without_grading
    ticket = first.send()
    assert first.get(ticket).status_code == 200
    assert second.get(ticket).status_code == 404
    assert requests.get(f"{first.url}/{ticket}").status_code == 401


def test_an_unknown_token_cannot_submit(without_grading):
    url, _, _ = without_grading
    assert Student(url, "ex8_unknown").put(json={"cells": []}).status_code == 401


def test_every_route_meets_in_one_total(served, folder, tmp_path):
    _, first, _ = served
    ticket = first.send([SOLVED[0], "from mine import *"], modules={"mine.py": f"import numpy as np\n{EIGHTY[3]}"})
    receipt = first.receipt(ticket)
    assert score(receipt) == receipt["total"] == 50 and "Regularisation is missing" in json.dumps(receipt)

    ex8("grade", save(tmp_path / "class/STUDENT-01.ipynb", SOLVED[:2]).parent, "--course", folder)
    ex8("override", "student-01", "2=7.5", "--reason", "Shown on paper", "--course", folder)
    assert first.submit([SOLVED[0], COFI])["total"] == 92.5
    assert grades(folder)["student-01"] == ("92.5", "graded")
    page = (folder / "feedback/student-01.html").read_text(encoding="utf-8")
    assert re.findall(r"([\d.]+) (?:of|/) 100", page) == ["92.5", "92.5"] and "lambda_ = 0\n" not in page


def test_no_two_submissions_meet_the_same_hidden_cases(served):
    _, student, _ = served
    tells = [SOLVED[0], starting_with(GAUSSIAN, "assert len(X) < 600, X[:3].tolist()")]
    assert len({student.submit(tells)["verdicts"][0]["findings"][0]["cause"] for _ in range(3)}) == 3


def test_the_endpoint_and_a_download_share_one_late_policy(served, folder, tmp_path):
    _, student, _ = served
    due = time.strftime("%Y-%m-%d %H:%M", time.gmtime(time.time() - 36 * 3600))
    name = f"ex8_student-02_attempt_{time.strftime('%Y-%m-%d-%H-%M-%S', time.gmtime())}_ex8.ipynb"
    (tmp_path / "late.zip").write_bytes(zipped({name: notebook(SOLVED)}))
    ex8("grade", tmp_path / "late.zip", "--course", folder)
    ticket = student.send()
    for options, total in (([], 0), (["--late-per-day", 15], 70)):
        ex8("deadline", due, "--zone", "UTC", *options, "--course", folder)
        receipt = student.receipt(ticket)
        assert (score(receipt), receipt["share"], receipt["total"]) == (100, total / 100, total)
        assert list(grades(folder).values())[:2] == [(str(total), "graded")] * 2
    assert "must be later" in ex8(
        "deadline", "2001-01-01", "--student", "student-01", "--course", folder, succeeds=False
    )
    ex8("deadline", "2199-01-01", "--student", "student-01", "--course", folder)
    assert student.receipt(ticket)["total"] == 100 and table(folder / "grades.csv")["student-01"]["total"] == "100"


def test_serving_from_another_folder_keeps_the_points_and_the_files_current(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS | {1: 1}}))
    [token] = enrolled(folder, 1)
    monkeypatch.chdir(folder)
    with serving(folder) as (url, _):
        assert Student(url, token).submit()["total"] == 86
        wait_until(lambda: table(folder / "grades.csv")["student-01"]["total"] == "86")


JSON = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "\0", "\ud800", "a.py", "../a.py", GAUSSIAN, 10**400]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a.py", "/a.py", "\ud800"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def test_a_body_that_is_no_submission_is_refused_in_a_sentence(without_grading):
    _, student, _ = without_grading
    for body in (b"{", b"NaN", b"\xff", b"[" * 100_000, b'{"cells": [], "modules": {"../a.py": ""}}'):
        reply = student.put(data=body)
        assert reply.status_code in (400, 422) and isinstance(reply.json()["detail"], str)


def test_a_submission_over_a_limit_is_refused(without_grading):
    _, student, _ = without_grading
    assert student.put(data=iter([b" " * 2**16] * 129)).status_code == 413
    assert "20,000 lines" in student.put(json={"cells": ["a\n" * 20_002]}).json()["detail"]


def test_a_ticket_of_another_form_is_refused(without_grading):
    _, student, _ = without_grading
    assert student.put("%00", json={"cells": []}).status_code == 422


def test_the_openapi_document_has_only_the_endpoint(without_grading):
    url, _, _ = without_grading
    assert set(requests.get(f"{url}/openapi.json").json()["paths"]) == {"/api/v2/submissions/{ticket}"}


def test_requests_for_receipts_are_limited(without_grading, monkeypatch):
    _, eager, other = without_grading
    monkeypatch.setattr(api, "RECEIPT_REQUESTS", RateLimitItemPerMinute(3))
    assert [eager.get("1" * 32).status_code for _ in range(4)] == [404, 404, 404, 429]
    assert other.get("1" * 32).status_code == 404


def test_any_values_get_a_422_or_a_verdict(served, folder):
    url, _, _ = served
    crowd = iter([Student(url, token) for token in enrolled(folder, 8)] * 15)

    @given(st.lists(st.sampled_from(["", "\0", "\ud800", GAUSSIAN])) | JSON, st.just({}) | JSON)
    def with_any_values(cells, modules):
        sender, ticket = next(crowd), secrets.token_hex(16)
        reply = sender.put(ticket, data=json.dumps({"cells": cells, "modules": modules}))
        assert reply.status_code == 422 or "our fault" not in json.dumps(sender.receipt(ticket))

    with_any_values()
    assert len(grades(folder)) == 8


def test_endless_loops_hold_up_nobody_else(served, folder):
    _, looping, other = served
    endless = [looping.send([starting_with(GAUSSIAN, "while True: pass")]) for _ in range(6)]
    assert [score(other.submit()) for _ in range(3)] == [100] * 3
    assert all(looping.get(ticket).json()["verdicts"] is None for ticket in endless)
    assert grades(folder)["student-01"] == ("", "review")


def test_two_servers_share_the_queue_and_the_rate_limit(folder):
    tokens = enrolled(folder, 4)
    with serving(folder) as (one, _), serving(folder, "--workers", "2") as (two, _), ThreadPoolExecutor(8) as threads:
        sides = [Student(one, tokens[0]), Student(two, tokens[0])]
        same = threads.map(lambda n: sides[n % 2].put("0" * 32, json={"cells": SOLVED[:2]}).status_code, range(8))
        assert set(same) == {202} and len(stored(folder)[0]) == 1
        codes = threads.map(lambda n: sides[n % 2].put(json={"cells": SOLVED[:2]}).status_code, range(30))
        assert sorted(codes) == [202] * 19 + [429] * 11
        assert [score(Student(two, token).receipt(Student(one, token).send())) for token in tokens[1:]] == [100] * 3
        wait_until(lambda: len(stored(folder)[1]) == 23)
    with Course(folder) as course:
        assert course.engine.dialect.name == "sqlite" or set(map(len, stored(folder)[1].values())) == {1}


def test_a_lost_grading_process_is_replaced(tmp_path):
    [token] = enrolled(folder := tmp_path / "course", 1)
    with serving(folder) as (url, process):
        [grading] = psutil.Process(process.pid).children()
        grading.kill()
        assert score(Student(url, token).submit()) == 100
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="this system does not share cores by sessions")
def test_grading_gives_way_to_the_server_and_slow_work_to_both(tmp_path):
    enrolled(tmp_path / "course", 1)

    def niceness_of_session(process):
        return int(Path(f"/proc/{process.pid}/autogroup").read_text().split()[-1])

    with serving(tmp_path / "course") as (_, process):
        [grader] = psutil.Process(process.pid).children()
        assert niceness_of_session(grader) == min(os.nice(0) + 10, 19)
        assert {niceness_of_session(each) for each in grader.children()} == {grader.nice(), min(grader.nice() + 5, 19)}
