"""Back, and a form that is sent twice."""

import re

import pytest

from tests.web.browsing import click
from tests.web.classes import ONE, served_class


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with served_class(tmp_path / "course") as site:
        site.hand_in([ONE])
        yield site


def preview_of_points(instructor, points):
    """Returns a function that clicks Go ahead on it."""
    page = instructor.send_form("points", seconds=10, **{"points-1": 15, "points-q1": points}).text
    signed = re.search(r'name="signed" value="(.*?)"', page)[1]
    return lambda: instructor.send_form("confirm", page=page, signed=signed).text


def test_going_ahead_twice_acts_once_unless_the_author_has_acted_between(site):
    site.instructor.fill("mark", question="q1", student=ONE, points=4)
    go_ahead = preview_of_points(site.instructor, 8)
    assert "1 mark changed" in go_ahead()
    assert "That was so already" in go_ahead()
    preview_of_points(site.instructor, 6)()
    assert "1 mark changed" in go_ahead()
    assert site.column("q1", [ONE]) == ["8"]


def test_a_mark_that_is_sent_twice_is_saved_once(site):
    page = site.instructor.open(f"student?id={ONE}").text
    for _ in range(2):
        site.instructor.fill("decide", page=page, student=ONE, reason="Close", **{"points-1": 5}).raise_for_status()
    assert site.instructor.open("history").text.count(f"For {ONE}") == 1


def test_back_after_going_ahead_shows_a_page(site, browser):
    page = site.in_browser(browser, site.instructor, f"student?id={ONE}")
    with page.expect_navigation():
        page.locator("form[action=withdraw]").evaluate("form => form.requestSubmit()")
    assert "1 token stopped" in click(page, "Go ahead")
    page.go_back()
    assert f"Name of {ONE}" in page.inner_text("h1")
