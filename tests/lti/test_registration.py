"""One address to paste, and the launches that follow."""

import time

import pytest
import requests

from ex8_staff.lti.platforms import platform_of
from ex8_staff.store.backups import INVITATION
from tests.lti.canvas import Canvas
from tests.lti.launching import begun
from tests.lti.moodle import Moodle
from tests.lti.stand_in import CORE, TOOL, Reply
from tests.visitors import Person


@pytest.fixture
def course(beside):
    return beside(Moodle)


def pasted(course, address=None):
    return requests.get(course.lms.registration_address(address or course.invitation()), timeout=30)


def assert_refused(course, reply, why):
    assert reply.status_code == 400
    assert why in reply.text
    assert not platform_of(course.term.course)


@pytest.mark.parametrize("kind", [Moodle, Canvas])
def test_from_pasting_the_address_to_a_mark_in_the_gradebook(beside, browser, kind):
    course = beside(kind)
    lms = course.lms
    context = browser.new_context(ignore_https_errors=True)  # the certificate is the test's own
    page = context.new_page()
    page.goto(f"{lms.url}/admin")
    page.get_by_label("URL").fill(course.invitation())
    page.get_by_text("Add the tool").click()
    page.frame_locator("iframe").get_by_text("Continue").click()
    page.get_by_text("The tool is added").wait_for()

    page.goto(f"{lms.url}/course?user=teacher&choosing=yes")
    page.frame_locator("iframe").get_by_text("Add this assignment").click()
    page.frame_locator("iframe").get_by_text("Added").wait_for()
    course.open("teacher")
    course.approve("class-1")

    page.goto(f"{lms.url}/course?user=u1")
    with context.expect_page() as opened:
        page.get_by_role("link").click()
    opened.value.get_by_text("Download the handout").wait_for()
    course.send("student-01")
    assert course.gradebook() == {(1, "u1"): 100}


def test_the_address_works_once(course):
    address = course.invitation()
    assert pasted(course, address).ok
    calls = len(course.lms.calls)
    assert "has been used" in pasted(course, address).text
    assert len(course.lms.calls) == calls


@pytest.mark.parametrize("how", ["made up", "expired", "cancelled", "never made"])
def test_an_address_that_is_not_current_calls_nobody(course, how):
    address = f"{course.lms.tool}/lti-register?key="
    if how != "never made":
        address = course.invitation()
    if how == "made up":
        address += "é"
    elif how == "expired":
        course.term.course.set(INVITATION, course.term.course.get(INVITATION) | {"ends_at": time.time() - 1})
    elif how == "cancelled":
        course.instructor.fill("lms-invitation", action="cancel")
    assert_refused(course, pasted(course, address), "has expired")
    assert not course.lms.calls


def test_opening_the_address_by_itself_does_not_use_it_up(course):
    address = course.invitation()
    assert_refused(course, requests.get(address, timeout=30), "Paste it")
    assert pasted(course, address).ok


def test_an_lms_without_https_is_not_called(course):
    course.lms.url = course.lms.url.replace("https:", "http:")
    assert_refused(course, pasted(course), "not an https:// address")


def test_a_certificate_that_is_not_trusted_is_refused(course, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", requests.certs.where())
    assert_refused(course, pasted(course), "certificate")
    assert not course.lms.calls


@pytest.mark.parametrize("field", ["issuer", "registration_endpoint"])
def test_no_other_host_is_called_or_believed(course, beside, field):
    other = beside(Moodle).lms
    course.lms.configuration_changes = {field: f"{other.url}/register"}
    assert_refused(course, pasted(course), "another")
    assert not other.calls
    assert not course.lms.registration


@pytest.mark.parametrize("path", ["/configuration", "/register"])
def test_no_redirect_is_followed(course, beside, path):
    other = beside(Moodle).lms
    course.lms.replies[path] = Reply("", 307, headers={"Location": other.url + path})
    assert_refused(course, pasted(course), "redirect")
    assert not other.calls


@pytest.mark.parametrize("body", ["<p>Hello", [], {"issuer": 7}, {"issuer": "https://["}])
def test_a_configuration_that_makes_no_sense_is_refused(course, body):
    course.lms.replies["/configuration"] = Reply(body)
    assert_refused(course, pasted(course), "Nothing was registered")


def test_the_lmss_reason_is_shown_and_the_address_can_be_tried_again(course):
    address = course.invitation()
    course.lms.replies["/register"] = Reply({"errorMessage": "The token is spent"}, 401)
    assert_refused(course, pasted(course, address), "The token is spent")
    course.lms.replies.clear()
    assert pasted(course, address).ok


def test_canvas_is_called_at_its_issuer_alone_and_asked_for_what_ex8_needs(canvas):
    assert {f"https://{call.host}" for call in canvas.lms.calls} == {canvas.lms.url}
    asked = canvas.lms.registration[TOOL]
    assert asked["https://canvas.instructure.com/lti/privacy_level"] == "public"
    assert asked["messages"][0]["placements"] == ["assignment_selection"]


def test_a_course_that_was_launched_does_not_register_with_another_lms(moodle, beside):
    other = beside(Canvas)
    assert "another LMS" in pasted(other).text
    assert not other.lms.registration


def ended(course, **changes):
    person, asked = begun(course.lms, "u1")
    return person.post(asked["redirect_uri"], course.lms.signed(asked, **changes))


def test_moodle_may_launch_only_the_deployment_that_it_registered(moodle):
    assert ended(moodle, **{f"{CORE}deployment_id": "8"}).status_code == 400


def test_a_clock_may_be_a_little_wrong_but_not_much(moodle):
    now = time.time()
    assert ended(moodle, nbf=now + 3, iat=now + 3).ok
    assert "not valid yet" in ended(moodle, nbf=now + 3600).text
    assert "expired" in ended(moodle, exp=now - 3600).text


def test_the_lmss_reason_for_refusing_a_login_is_shown_only_if_that_began_here(moodle):
    person, asked = begun(moodle.lms, "u1")
    form = {"error": "login_required", "error_description": "Must have an <b>active session"}
    assert "Must have an &lt;b&gt;active session" in person.post(asked["redirect_uri"], form | asked).text
    assert "active session" not in Person(moodle.lms.tool).post(asked["redirect_uri"], form).text
