"""A student's side of the protocol, written out so that tests can bend it."""

from dataclasses import asdict

import requests

from ex8.attempt import attempt
from ex8.key import inputs_from_json
from ex8.parts import TASKS, parts_of
from tests.support import SOLVED, define, ex8, table


def enrolled(folder, count):
    """Enrol student-01 and so on, and return their tokens."""
    roster = folder.with_name("roster.csv")
    roster.write_text("student\n" + "".join(f"student-{number:02}\n" for number in range(1, count + 1)))
    ex8("roster", roster, "--course", folder)
    return [row["token"] for row in table(folder / "tokens.csv").values()]


def answers(issued, cells=SOLVED):
    names = define(code := "\n".join(cells))
    return {
        "functions": [
            {
                "parts": [part.number for part in parts_of(task)],
                "source": code,
                "run": asdict(attempt(names[name], task, list(map(inputs_from_json, issued["inputs"][name])), 10)),
            }
            for name, task in TASKS.items()
            if name in names
        ]
    }


class Student:
    def __init__(self, url, token):
        self.url, self.headers = (
            f"{url}/api/v1/attempts",
            {"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
        )

    def begin(self):
        return requests.post(self.url, headers=self.headers, timeout=30)

    def send(self, issued, **body):
        return requests.put(f"{self.url}/{issued['id']}", headers=self.headers, timeout=30, **body)

    def submit(self, cells=SOLVED):
        issued = self.begin().json()
        return self.send(issued, json=answers(issued, cells)).json()


def score(receipt):
    return sum(verdict["worth"] for verdict in receipt["verdicts"] if verdict["status"] == "passed")
