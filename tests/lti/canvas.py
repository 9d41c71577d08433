"""A simulated Canvas. It follows Canvas's source, and was never compared with a live one."""

import json
import math
import time
from dataclasses import dataclass
from datetime import datetime, timezone

from ex8_staff.model.lateness import DAY
from tests.lti.stand_in import CORE, MEMBERSHIP, TOOL, Reply, StandIn

ROLES = {
    "student": [f"{MEMBERSHIP}#Learner"],
    "teacher": [f"{MEMBERSHIP}#Instructor"],
    "assistant": [f"{MEMBERSHIP}#Instructor", f"{MEMBERSHIP}/Instructor#TeachingAssistant"],
    "test student": [f"{MEMBERSHIP}#Learner", "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
}


@dataclass
class Submission:
    score: float | None = None  # before the late policy
    submitted_at: float | None = None
    attempts: int = 0


class Canvas(StandIn):
    product = "canvas"

    def __init__(self, url, tool):
        super().__init__(url, tool)
        self.submissions = {}  # by activity and user
        self.late_per_day = 0  # its late policy, in points of 100
        self.page_size = 50
        self.scores_before_a_pause = math.inf
        self.after_a_page = lambda: None

    @property
    def gradebook(self):
        """With its late policy applied."""
        marks = {}
        for (number, user), submission in self.submissions.items():
            if submission.score is not None:
                marks[number, user] = max(0, submission.score - self.late_per_day * self.days_late(number, user))
        return marks

    def days_late(self, number, user):
        activity = self.activities[number]
        due = activity.own_dates.get(user, activity.due)
        submitted_at = self.submissions[number, user].submitted_at
        if not (due and submitted_at):
            return 0
        return max(0, math.ceil((submitted_at - due) / DAY))

    def at_configuration(self, call):
        if call.bearer != self.registration_token:
            return Reply({"error": "Access token missing"}, 401)
        reply = super().at_configuration(call)
        # It names the school's host, which is not the issuer's.
        reply.body["registration_endpoint"] = f"{self.url}/register".replace("localhost", "127.0.0.1")
        return reply

    def registered_details(self):
        return {}

    def deployment_id(self, class_id):
        return f"5:{class_id}"

    def launch_roles(self, kind):
        return ROLES[kind]

    def school_id(self, user):
        return user.school_id or "$Person.sourcedId"

    def custom(self, user_id, activity):
        """A variable that it cannot fill stays as its name."""
        user = self.users[user_id]
        variables = {
            "$Canvas.user.id": str(user.number),
            "$com.instructure.User.sectionNames": json.dumps(user.sections),
            "$Canvas.course.sectionRestricted": json.dumps(user.is_kept_to_sections),
        }
        if activity:
            variables["$Canvas.assignment.earliestEnrollmentDueAt.iso8601"] = self._due_for(user_id, activity)
        asked = self.registration[TOOL].get("custom_parameters", {})
        return {name: variables.get(value, value) for name, value in asked.items()}

    def column_url(self, number):
        return f"{self.url}/items/{number}"

    def members(self, class_id, query):
        if query.get("rlid") not in (None, class_id):
            return _refusal("Invalid 'rlid' parameter", 400)
        in_class = [user_id for user_id, user in self.users.items() if class_id in user.classes]
        page = int(query.get("page", 1))
        members = []
        for user_id in in_class[(page - 1) * self.page_size : page * self.page_size]:
            user = self.users[user_id]
            member = {"status": "Active", "user_id": user_id, "name": user.name, "roles": ROLES[user.kind]}
            if user.email:
                member["email"] = user.email
            if user.school_id:
                member["lis_person_sourcedid"] = user.school_id
            if "rlid" in query:
                member["message"] = [{f"{CORE}custom": self.custom(user_id, None)}]
            members.append(member)
        headers = {}
        if page * self.page_size < len(in_class):
            link = f"&rlid={class_id}" if "rlid" in query else ""
            headers["Link"] = f'<{self.url}/members/{class_id}?page={page + 1}{link}>; rel="next"'
        self.after_a_page()
        return Reply({"members": members}, headers=headers)

    def take_score(self, number, score):
        if self.scores_before_a_pause <= 0:
            return Reply("429 Forbidden (Rate Limit Exceeded)", 429)
        self.scores_before_a_pause -= 1
        activity = self.activities.get(number)
        if not activity:
            return Reply({"errors": [{"message": "The specified resource does not exist."}]}, 404)
        if activity.lms_class not in self.users[score["userId"]].classes:
            return _refusal("User not found in course or is not a student")
        if not activity.is_published:
            return _refusal("This assignment is still unpublished")

        submission = self.submissions.setdefault((number, score["userId"]), Submission())
        is_new = score.get("https://canvas.instructure.com/lti/submission", {}).get("new_submission", True)
        if is_new and activity.attempts is not None and submission.attempts >= activity.attempts:
            return _refusal("The maximum number of allowed attempts has been reached for this submission")
        if is_new and score["activityProgress"] != "Initialized":
            told = score.get("submission", {}).get("submittedAt")
            submission.submitted_at = datetime.fromisoformat(told).timestamp() if told else time.time()
            submission.attempts += 1
        submission.score = score.get("scoreGiven")
        return Reply({"resultUrl": f"{self.url}/results/1"})

    def _due_for(self, user_id, activity):
        """A teacher is told the earliest."""
        if self.users[user_id].kind == "student":
            due = activity.own_dates.get(user_id, activity.due)
        else:
            due = min(filter(None, [activity.due, *activity.own_dates.values()]), default=None)
        return f"{datetime.fromtimestamp(due, timezone.utc):%Y-%m-%dT%H:%M:%SZ}" if due else ""


def _refusal(message, status=422):
    return Reply({"errors": {"type": "unprocessable_entity", "message": message}}, status)
