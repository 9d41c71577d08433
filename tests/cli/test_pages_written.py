"""A command writes again only the feedback pages that it changes, unless the others may be out of date too."""

import pytest

from tests.support import ex8
from tests.web.classes import IDS, ONE, TWO, served_class


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with served_class(tmp_path / "course") as site:
        site.hand_in(IDS)
        ex8("export", "--to", "csv")
        yield site


def page_of(site, student):
    return site.folder / "feedback" / f"{student}.html"


def test_an_override_leaves_the_pages_of_other_students_alone(site):
    page_of(site, TWO).write_text("untouched")
    ex8("override", ONE, "1=7", "--reason", "Nearly")
    assert "Nearly" in page_of(site, ONE).read_text()
    assert page_of(site, TWO).read_text() == "untouched"


def test_it_catches_up_with_what_was_done_elsewhere(site):
    site.instructor.fill("decide", student=TWO, reason="In the pages", **{"points-1": 5}).raise_for_status()
    ex8("override", ONE, "1=7", "--reason", "Nearly")
    assert "In the pages" in page_of(site, TWO).read_text()


def test_a_new_name_reaches_the_page_though_it_changes_no_mark(site):
    roster = site.folder.with_name("roster.csv")
    roster.write_text(roster.read_text().replace(f"Name of {TWO}", "Another name"))
    ex8("roster", roster)
    assert "Another name" in page_of(site, TWO).read_text()
