"""Where an LMS launches us, and the page on which staff connect one."""

from dataclasses import asdict, fields

from starlette.responses import JSONResponse, RedirectResponse, Response

from ex8.english import clipped, counted
from ex8.errors import Ex8Error
from ex8_staff.actions.decisions import record_setting
from ex8_staff.lti import launch, records
from ex8_staff.lti.marks import lms_marks
from ex8_staff.lti.people import students_for
from ex8_staff.lti.roster import fetch_roster
from ex8_staff.lti.tool import public_keys
from ex8_staff.store import accounts
from ex8_staff.store.accounts import FROM_THE_LMS, Visitor
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "target_link_uri", "client_id", "lti_deployment_id")
FAILURES_SHOWN = 50


@pages.get("lti-keys", "lms")
def keys(visit: Visit) -> Response:
    return JSONResponse(public_keys(visit.course))


@pages.get("lti-login", "lms")
@pages.post("lti-login", "lms")
def login(visit: Visit) -> Response:
    values = {name: visit[name] for name in LOGIN_FIELDS if visit[name]}
    path = "lti-choose" if visit["target_link_uri"].endswith("/lti-choose") else "lti-launch"
    # In a frame, our cookies may be blocked. The LMS's hint may be good only once, so leave before it is used.
    if visit.request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame") and path == "lti-launch":
        return visit.page("lms-form.html", to="lti-login", values=values, button="Open it in a new tab", in_a_tab=True)
    url, state = launch.begin(visit.course, values, f"{visit.address}/{path}")
    visit.set_cookie(
        response := RedirectResponse(url, 303), f"_{state}", "1", for_other_sites=True, max_age=launch.LOGIN_SECONDS
    )
    return response


@pages.post("lti-launch", "lms")
@pages.post("lti-choose", "lms")
def arrive(visit: Visit) -> Response:
    is_our_browser = f"{visit.site.cookie}_{visit['state']}" in visit.request.cookies
    values = {name: visit[name] for name in ("id_token", "state")}
    arrival = launch.finish(visit.course, values, is_our_browser, f"{visit.address}/lti-launch")
    person, lms_class = arrival.person, arrival.lms_class
    if arrival.choice:
        to, signed = arrival.choice
        return visit.page("lms-form.html", to=to, values={"JWT": signed}, button="Add this assignment", in_a_tab=False)
    if not lms_class.is_approved:
        problem = (
            f"Nearly there. Sign in to this server with a staff account, and approve {lms_class.title} on its LMS page."
        )
        return visit.page("problem.html", 403, problem=problem)
    if person.role == "staff":
        return visit.sign_in(Visitor("staff", f"{clipped(person.email or person.name or person.id, 80)}{FROM_THE_LMS}"))
    return visit.sign_in(Visitor("student", students_for(visit.course, [person], lms_class.id)[person.id]))


@pages.get("lms")
def connection(visit: Visit) -> Response:
    platform, standing = records.platform_of(visit.course), lms_marks(visit.site.book())
    due = [(row, last) for _, row, mark, last in standing if mark and (mark != last.mark or last.error)]
    return visit.page(
        "lms.html",
        address=visit.address,
        platform=asdict(platform) if platform else {},
        classes=records.read_classes(visit.course).values(),
        known=len(standing),
        sent=sum(bool(mark) for _, _, mark, _ in standing) - len(due),
        due=len(due),
        failures=[(row, last) for row, last in due if last.error][:FAILURES_SHOWN],
        unknown=len(visit.site.book().ownership.students) - len(standing),
    )


@pages.post("lms")
def register(visit: Visit) -> Response:
    records.register(visit.course, records.Platform(*(visit[own.name] for own in fields(records.Platform))))
    record_setting(visit.course, f"The LMS is {visit['issuer']}.", visit.author)
    return visit.go("lms", "Saved. Now open the assignment in the LMS, as its teacher.")


@pages.post("lms-class")
def lms_class(visit: Visit) -> Response:
    if not (own := records.read_classes(visit.course).get(visit["id"])):
        raise Ex8Error("There is no such class.")
    if visit["action"] == "roster" and own.is_approved:
        said = f"The LMS lists {counted(fetch_roster(visit.course, own), 'student')} in {own.title}."
    elif visit["action"] == "column" and visit["column"] in own.columns:
        records.change_class(visit.course, own.id, column=visit["column"])
        said = f"The marks of {own.title} go to {own.columns[visit['column']]}."
    else:
        records.change_class(visit.course, own.id, is_approved=(is_approved := visit["action"] == "approve"))
        if not is_approved:
            accounts.end_sign_ins_from_the_lms(visit.course)
        said = f"{own.title} is {'connected' if is_approved else 'not connected'}."
    record_setting(visit.course, said, visit.author)
    return visit.go("lms", said)
