"""A simulated Moodle. Launches, rosters and scores follow what Moodle 4.5.6 sent, and registration its source."""

import json

from tests.lti.stand_in import MEMBERSHIP, Reply, StandIn


class Moodle(StandIn):
    """Its "assistant" is a non-editing teacher."""

    product = "moodle"

    def __init__(self, url, tool):
        super().__init__(url, tool)
        self.gradebook = {}  # by activity and user

    def registered_details(self):
        return {"deployment_id": "7"}

    def deployment_id(self, class_id):
        return "7"

    def launch_roles(self, kind):
        return [f"{MEMBERSHIP}#Learner" if kind == "student" else f"{MEMBERSHIP}#Instructor"]

    def school_id(self, user):
        return user.school_id

    def custom(self, user_id, activity):
        return {}

    def column_url(self, number):
        return f"{self.url}/items/{number}/lineitem?type_id=7"

    def members(self, class_id, query):
        members = []
        for user_id, user in self.users.items():
            if class_id in user.classes:
                member = {"status": "Active", "user_id": user_id, "name": user.name, "email": user.email}
                role = "Instructor" if user.kind == "teacher" else "Learner"
                members.append(member | {"roles": [role], "lis_person_sourcedid": user.school_id})
        return Reply({"members": members})

    def take_score(self, number, score):
        if number not in self.activities:
            reason = f"Not Found: Grade item {number} doesn't exist"
            return Reply({"status": 404, "reason": reason}, 404, reason)
        user = self.users[score["userId"]]
        if user.kind != "student" or self.activities[number].lms_class not in user.classes:
            return Reply([], 400, f"Incorrect score received{json.dumps(score)}")
        if "scoreGiven" in score:
            self.gradebook[number, score["userId"]] = score["scoreGiven"]
        else:
            self.gradebook.pop((number, score["userId"]), None)
        return Reply("")
