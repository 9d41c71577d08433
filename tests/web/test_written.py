"""Written answers: their pictures by every route, and how they are shown."""

import base64
import io
import json
import shutil
from html.parser import HTMLParser

import nbformat
import numpy as np
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient
from PIL import Image

from ex8.parts import WrittenQuestion
from ex8.pictures import Album
from ex8.plot_answers import SavedCell
from ex8.submitting import client, fitting
from ex8.written import answers_in, gist
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.paths import ROOT
from ex8_staff.reports.markdown import TAGS, rendered
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import WORK
from ex8_staff.web.limits import MAX_BODY_BYTES
from tests.courses import results_in
from tests.engine.fake_endpoint import fake_server, replying
from tests.support import ex8, handout, mark_files, notebook, serving, table, wait_until
from tests.visitors import Person, Student, enrolled
from tests.web.browsing import signed_in

BELOW = "The text below, with $\\frac{a}{b}$ in **bold**."


def picture(width, seed=0):
    """Noise, which no format makes small, in base64."""
    pixels = np.random.default_rng(seed).integers(0, 256, (width, width, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def answered(text, attached=None):
    book = handout(q1=text)
    if attached:
        [cell] = [cell for cell in book.cells if cell.id == "q1"]
        cell.attachments = {name: {"image/png": encoded} for name, encoded in attached.items()}
    return book


def with_each_kind_of_picture():
    text = (
        "![plot](attachment:my%20plot.png)\n\n"
        f"![image.png](data:image/png;base64,{picture(102)})\n\n"
        f'<img src="data:image/png;base64,{picture(103)}" width="300">\n\n'
        '<img src="attachment:image.png">\n\n'
    )
    return answered(text + BELOW, {"my plot.png": picture(101), "image.png": picture(104)})


def widths_shown(page):
    return page.locator(".answer img").evaluate_all("pictures => pictures.map(picture => picture.naturalWidth)")


def work_of(text):
    return read_work({"ex8.ipynb": File(("ex8.ipynb",), text.encode)}, "ex8")


def shown(book, sandbox):
    text = nbformat.writes(book)
    return rendered(mark_files({"ex8.ipynb": text}, sandbox).answers["q1"], work_of(text).pictures)


@pytest.fixture
def course(folder, tmp_path, monkeypatch, sandbox):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": {"1": 90, "q1": 10}}))
    return folder


def test_a_files_pictures_and_the_text_below_them_are_shown(course, page):
    nbformat.write(with_each_kind_of_picture(), "student-01.ipynb")
    ex8("grade", "student-01.ipynb")
    for name in ("answers.html", "feedback/student-01.html"):
        page.goto((course / name).as_uri())
        assert widths_shown(page) == [101, 102, 103, 104]
        assert page.inner_text(".answer strong") == "bold" and page.locator(".answer math mfrac").is_visible()
    with Course(course) as opened:
        [[outcome]] = results_in(opened).values()
    assert len(outcome.answers["q1"]) < 500


def test_an_uploads_pictures_are_on_the_servers_pages(course, browser):
    [token] = enrolled(course, 1)
    with serving(course) as (url, _):
        file = ("ex8.ipynb", nbformat.writes(with_each_kind_of_picture()))
        Person(url, token=token).fill("hand-in", files={"file": file}).raise_for_status()
        wait_until(lambda: (course / "answers.html").exists() and "below" in (course / "answers.html").read_text())
        password = (course / "instructor-password.txt").read_text()
        marker = signed_in(browser, url, Name="instructor", Password=password)
        student = signed_in(browser, url, Token=token)
        for page, path in (
            (marker, "mark?question=q1&student=student-01"),
            (marker, "student?id=student-01"),
            (student, ""),
            (student, "submission?id=1"),
        ):
            page.goto(f"{url}/{path}")
            assert widths_shown(page) == [101, 102, 103, 104], path


def test_a_kernel_sends_its_pictures_and_none_gets_the_submission_refused(course, tmp_path, monkeypatch, page):
    [token] = enrolled(course, 1)
    shutil.copy(ROOT / "utils.py", tmp_path)
    damaged = picture(900, seed=1)[:1_500_000]
    attached = {"small.png": picture(101), "large.png": picture(1200), "damaged.png": damaged}
    book = answered("".join(f"![](attachment:{name})\n" for name in attached) + BELOW, attached)
    book.cells = [c for c in book.cells if c.cell_type != "code" or c.id in ("setup", "estimateGaussian", "grade")]
    nbformat.write(book, "ex8.ipynb")
    with serving(course) as (url, _):
        monkeypatch.setenv("EX8_TOKEN", token)
        monkeypatch.setenv("EX8_ENDPOINT", url)
        NotebookClient(book).execute()
    said = " ".join(next(cell for cell in book.cells if cell.id == "grade").outputs[0].data["text/plain"].split())
    assert said.startswith("Submitted as student-01") and "1 picture in your answers could not be sent" in said
    page.goto((course / "answers.html").as_uri())
    small, large = widths_shown(page)
    assert small == 101 and 500 <= large < 1200
    for words in ("made this picture smaller", "could not send a picture", "The text below"):
        assert words in page.inner_text(".answer")
    assert fitting.MAX_BODY_BYTES < MAX_BODY_BYTES


def test_if_a_proxy_refuses_the_pictures_the_rest_is_sent(monkeypatch):
    monkeypatch.setenv("EX8_TOKEN", "ex8_secret")

    def strict_proxy(request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        (replying(413) if len(body) > 1000 else replying(202, b'{"student": "student-01"}'))(request)

    album = Album()
    body = {"cells": ["x = 1"], "answers": {"q1": album.take_from(f"![](data:image/png;base64,{picture(50)})")}}
    with fake_server(strict_proxy) as url:
        sent = client.submit(url, fitting.with_pictures(body, album.pictures)).body
    assert sent["cells"] == ["x = 1"] and "could not send a picture" in rendered(sent["answers"]["q1"], {})


def test_the_endpoint_takes_a_submission_whose_picture_is_nonsense(course):
    [token] = enrolled(course, 1)
    with serving(course) as (url, _):
        name = "0" * 32
        Student(url, token).submit(answers={"q1": f"![](picture:{name})"}, pictures={name: 'é"><script>'})
        assert "pictures" in requests.get(f"{url}/openapi.json", timeout=30).text
    assert "was not kept" in (course / "answers.html").read_text()


def test_a_picture_alone_is_an_answer_and_a_changed_one_is_asked_about(course):
    nbformat.write(answered("![](attachment:image.png)", {"image.png": picture(20)}), "student-01.ipynb")
    ex8("grade", "student-01.ipynb")
    assert "No answer was found" not in (course / "answers.html").read_text()
    ex8("override", "student-01", "q1=4")
    ex8("grade", "student-01.ipynb")
    assert table(course / "grades.csv")["student-01"]["status"] == "graded"
    nbformat.write(answered("![](attachment:image.png)", {"image.png": picture(20, seed=1)}), "student-01.ipynb")
    assert "The answer has changed" in ex8("grade", "student-01.ipynb")


@pytest.mark.parametrize(
    "address", ["attachment:image.png", f"data:image/png;base64,{picture(4)}"], ids=["cell", "uri"]
)
def test_the_handouts_own_picture_is_no_answer_but_one_of_the_same_name_is(address):
    heading, line = "## Question q1", f"![image.png]({address})"
    question = WrittenQuestion("q1", "", 1, gist(heading), (gist(heading), gist(line)))
    given = SavedCell("", Album().take_from(f"{heading}\n{line}", {"image.png": {"image/png": picture(4)}}))
    pasted = Album().take_from("![image.png](attachment:image.png)", {"image.png": {"image/png": picture(5)}})
    assert answers_in([given], [question]) == {}
    assert answers_in([given, SavedCell("", pasted)], [question]) == {"q1": pasted}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("![](plots/f1.png)", "only a link, to plots/f1.png"),
        ('<img src="https://example.org/f1.png">', "only a link, to https://example.org/f1.png"),
        ("![](attachment:gone.png)", "did not arrive"),
        ("![](data:image/tiff;base64,SUkqAA==)", "of a kind that browsers do not show"),
        ("<!-- " + "word " * 2500, "its end is cut off"),
        ("word " * 5000, "its end is cut off"),
    ],
    ids=["file", "web", "missing", "tiff", "long", "longer than a cell"],
)
def test_the_marker_is_told_of_what_cannot_be_shown(text, told, sandbox):
    page = shown(answered(text), sandbox)
    assert told in page and "<img" not in page


def test_pictures_over_the_limits_are_left_out_and_the_text_below_is_not(sandbox):
    attached = {"0.png": picture(1400), **{f"{seed}.png": picture(1150, seed) for seed in (1, 2, 3)}}
    page = shown(answered("".join(f"![](attachment:{name})\n" for name in attached) + BELOW, attached), sandbox)
    assert page.count("<img") == 2 and page.count("was not kept") == 2 and "The text below" in page


def test_a_picture_is_on_the_page_once_however_it_is_written():
    album = Album()
    line = album.take_from(f"![](data:image/png;base64,{picture(4)})\n")
    assert rendered(line * 100, album.pictures).count("<img") == 1
    assert rendered(f"    {line}", album.pictures).count("<img") == 1


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("If p<epsilon and q>0, flag it", "p&lt;epsilon and q&gt;0, flag it"),
        ("<style> is where I stop", "is where I stop"),
        ("$\\frac{$ is broken", "<code>\\frac{</code>"),
        ("$\\def\\a{\\a\\a}\\a$", "<code>\\def"),
        ("\\begin{align}a&=b\\\\c&=d\\end{align}", "<mtable"),
        ("a | b\n--|--\n1 | 2", "<td>2</td>"),
    ],
)
def test_rendering_drops_no_text(text, kept):
    assert kept in rendered(text, {})


PIECES = [
    *("<script>", "</script>", "<img src=x onerror=alert(1)>", "<a href='", "https://x/<img>", "'>", '"', "<", ">"),
    *("[a](javascript:alert(1))", "$\\href{javascript:x}{y}$", "$\\text{<img src=//x>}$", "$", "<math><mtext>", "\n\n"),
    *("</blockquote>", "<form action=x>", "<svg onload=x>", "<p style='position:fixed'>", "![", "](", ")", "<table>"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_answer_brings_a_script_a_style_or_a_request(pieces):
    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in TAGS - {"img"}
            for name, value in attributes:
                assert name in ("rel", "class", "display", "stretchy") or (name, value[:8]) == ("href", "https://")

    Checker().feed(rendered("".join(pieces), {}))


def test_work_with_no_picture_is_stored_as_earlier_releases_stored_it():
    stored = (
        '{"notebooks":{"ex8.ipynb":[{"place":"cell 1","source":"x = 1","kind":"code","id":""}]},'
        '"scripts":{},"problems":[],"extras":[],"answers":null}'
    )
    work = work_of(notebook(["x = 1"]))
    assert WORK.dump_json(work).decode() == stored and WORK.validate_json(stored) == work


def test_an_answer_that_an_earlier_release_stored_shows_its_picture_or_says_that_it_was_cut():
    assert "<img" in rendered(f"![](data:image/png;base64,{picture(4)})", None)
    assert "cut off" in rendered(f"![](data:image/png;base64,{picture(100)})"[:10_000] + "…", None)
