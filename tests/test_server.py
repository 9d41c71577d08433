"""The endpoint, as a real server on each database."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from ex8_staff.course.store import Course
from ex8_staff.course.tables import attempts
from tests.endpoint import Student, answers, enrolled, score
from tests.support import COFI, EIGHTY, SOLVED, ex8, serving, starting_with, table


@pytest.fixture
def served(folder):
    tokens = enrolled(folder, 3)
    with serving(folder) as (url, _):
        yield url, *(Student(url, token) for token in tokens[:2])


def grades(folder):
    ex8("export", "--to", "csv", "--course", folder)
    return table(folder / "grades.csv")


def test_an_attempt_is_one_students_counts_once_and_expires(served, folder):
    url, first, second = served
    mine, theirs = first.begin().json(), second.begin().json()
    assert second.send(mine, json=answers(mine)).status_code == 404
    assert score(second.send(theirs, json=answers(mine)).json()) == 0

    receipt = first.send(mine, json=answers(mine, EIGHTY)).json()
    assert score(receipt) == 80 and "Regularisation is missing" in json.dumps(receipt)
    assert sum(first.submit([SOLVED[0], COFI])["best"].values()) == 100
    assert first.send(mine, json=answers(mine)).json() == receipt

    stale = second.begin().json()
    with Course(folder) as course, course.writing() as connection:
        connection.execute(attempts.update().filter_by(id=stale["id"]).values(issued_at=time.time() - 901))
    assert second.send(stale, json=answers(stale)).status_code == 410
    assert [(row["total"], row["status"]) for row in grades(folder).values()] == [
        ("100", "graded"),
        ("0", "graded"),
        ("", "missing"),
    ]
    assert Student(url, "ex8_unknown").begin().status_code == requests.post(first.url).status_code == 401


def test_late_attempts_are_kept_and_count_only_with_an_extension(served, folder):
    _, student, latecomer = served
    student.submit(EIGHTY)
    with Course(folder) as course:
        course.set("deadline", {"at": time.time(), "zone": "UTC"})
    receipt = student.submit()
    assert (receipt["late"], score(receipt), sum(receipt["best"].values())) == (True, 100, 80)
    latecomer.submit()
    for name, total in (("student-01", 80), ("student-02", 0)):
        row = grades(folder)[name]
        assert row["total"] == str(total) and "1 late attempt" in row["note"]
        assert f">{total} / 100</th>" in (folder / f"feedback/{name}.html").read_text(encoding="utf-8")
    assert "must be later" in ex8(
        "deadline", "2001-01-01", "--student", "student-01", "--course", folder, succeeds=False
    )
    ex8("deadline", "2199-01-01", "--student", "student-01", "--course", folder)
    assert grades(folder)["student-01"]["total"] == "100"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "\0", "\ud800", "nan", 10**400]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "\ud800", "mu"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def test_bad_requests_get_a_4xx_or_a_failed_part(served, folder):
    url, student, _ = served
    issued = student.begin().json()
    good = answers(issued)["functions"][0]
    short = good | {"run": {"answers": good["run"]["answers"][1:]}}
    for functions in ([good | {"parts": [7]}], [good | {"parts": [1, 2]}], [good, good], [short], []):
        reply = student.send(issued, json={"functions": functions})
        assert reply.status_code == 422 and isinstance(reply.json()["detail"], str)
    for body in (b"{", b"NaN", b"\xff", b"[" * 100_000):
        assert student.send(issued, data=body).status_code in (400, 422)
    assert student.send(issued, data=iter([b" " * 2**16] * 17)).status_code == 413
    assert student.send({"id": "%00"}, json={"functions": [good]}).status_code == 422
    assert set(requests.get(f"{url}/openapi.json").json()["paths"]) == {"/api/v1/attempts", "/api/v1/attempts/{id}"}
    crowd = iter([Student(url, token) for token in enrolled(folder, 8)] * 15)

    @given(st.data())
    def with_one_value_replaced(data):
        sender = next(crowd)
        issued = sender.begin().json()
        body = holder = answers(issued)
        for _ in range(data.draw(st.integers(2, 9))):
            parent, place = (
                holder,
                data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))),
            )
            if not (isinstance(holder := parent[place], (dict, list)) and holder):
                break
        parent[place] = data.draw(JSON)
        reply = sender.send(issued, data=json.dumps(body))
        assert reply.status_code in (200, 422) and "our fault" not in reply.text

    with_one_value_replaced()
    assert len(grades(folder)) == 8


def test_two_servers_share_attempts_races_and_the_rate_limit(folder):
    [token] = enrolled(folder, 1)
    with serving(folder) as (one, _), serving(folder, "--workers", "2") as (two, _), ThreadPoolExecutor(8) as threads:
        sides = [Student(one, token), Student(two, token)]
        issued = sides[0].begin().json()
        bodies = [answers(issued), answers(issued, EIGHTY)]
        receipts = threads.map(lambda n: sides[n % 2].send(issued, json=bodies[n % 2]).text, range(8))
        assert len(set(receipts)) == 1
        codes = list(threads.map(lambda n: sides[n % 2].begin().status_code, range(30)))
        assert sorted(codes) == [201] * 19 + [429] * 11
        assert 429 in {sides[0].send(issued, json=bodies[0]).status_code for _ in range(250)}


def test_kill_9_under_load_loses_no_acknowledged_attempt(folder):
    tokens, acknowledged = enrolled(folder, 8), set()

    def submit_until_refused(student):
        with suppress(requests.RequestException, KeyError):
            for _ in range(20):
                issued = student.begin().json()
                run = {"answers": [{"failure": {"kind": "undefined"}}] * len(issued["inputs"]["estimateGaussian"])}
                if student.send(issued, json={"functions": [{"parts": [1], "source": "", "run": run}]}).ok:
                    acknowledged.add(issued["id"])
                if len(acknowledged) >= 60:
                    process.kill()

    with serving(folder) as (url, process), ThreadPoolExecutor(8) as threads:
        list(threads.map(submit_until_refused, [Student(url, token) for token in tokens]))
    with Course(folder) as course:
        assert acknowledged <= {row.id for row in course.read(attempts.select()) if row.submitted_at}
    assert process.returncode == -9 and 60 <= len(acknowledged) < 160


def test_the_instructors_pages_in_a_browser(served, folder, page):
    url, student, _ = served
    token = student.headers["Authorization"].split()[1]
    for path in ("", "grades.csv", "student?id=student-01"):
        reply = requests.get(f"{url}/{path}", headers=student.headers, cookies={"ex8_instructor": token})
        assert reply.url.endswith("/sign-in") and "student-01" not in reply.text

    page.goto(url)
    for password in (token, (folder / "instructor-password.txt").read_text().strip()):
        assert page.inner_text("h1") == "Instructor sign-in"
        page.get_by_label("Password").fill(password)
        with page.expect_navigation():
            page.get_by_role("button").click()
    assert "3 missing" in page.inner_text("body")
    student.submit([*EIGHTY[:3], starting_with(EIGHTY[3], "'<script>alert(1)</script>'")])
    page.reload()
    assert "1 student · Regularisation is missing" in page.inner_text("body")
    with page.expect_download() as download:
        page.get_by_text("Download grades.csv").click()
    assert table(download.value.path())["student-01"]["total"] == "80"
    page.locator("#everyone").get_by_text("student-01").click()
    page.locator(".attempt > summary").click()
    assert "<script>alert(1)" in page.inner_text(".attempt") and page.locator("script").count() == 0
    page.get_by_text("Sign out").click()
    page.goto(url)
    assert page.inner_text("h1") == "Instructor sign-in"
