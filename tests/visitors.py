"""A student's side of the protocol, written out so that tests can bend it."""

import re
import secrets
import time

import requests

from tests.support import SOLVED, ex8, table


def enrolled(folder, count):
    """Enrol student-01 and so on, and return their tokens."""
    roster = folder.with_name("roster.csv")
    roster.write_text("student\n" + "".join(f"student-{number:02}\n" for number in range(1, count + 1)))
    ex8("roster", roster, "--course", folder)
    return [row["token"] for row in table(folder / "tokens.csv").values()]


class Student:
    def __init__(self, url, token):
        self.url = f"{url}/api/v2/submissions"
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def put(self, ticket=None, **body):
        return requests.put(f"{self.url}/{ticket or secrets.token_hex(16)}", headers=self.headers, timeout=30, **body)

    def get(self, ticket, **query):
        return requests.get(f"{self.url}/{ticket}", params=query, headers=self.headers, timeout=30)

    def send(self, cells=SOLVED, **more):
        """Returns the ticket, once the server has acknowledged it."""
        self.put(ticket := secrets.token_hex(16), json={"cells": cells, **more}).raise_for_status()
        return ticket

    def receipt(self, ticket):
        for _ in range(500):
            if (receipt := self.get(ticket).json())["verdicts"] is not None:
                return receipt
            time.sleep(0.12)
        raise TimeoutError

    def submit(self, cells=SOLVED, **more):
        return self.receipt(self.send(cells, **more))


def score(receipt):
    return sum(verdict["worth"] for verdict in receipt["verdicts"] if verdict["status"] == "passed")


class Person(requests.Session):
    """At the pages, without a browser."""

    def __init__(self, url, **credentials):
        super().__init__()
        self.url = url
        if credentials:
            self.post(f"{url}/sign-in", credentials).raise_for_status()

    def open(self, path=""):
        return self.get(f"{self.url}/{path}", timeout=30)

    def fill(self, path, files=None, page="", **fields):
        """As send_form(), and then go ahead if the page first shows the effect."""
        response = self.send_form(path, files, page, **fields)
        replaces = re.search(r'name="replaces" value="(.*?)"', response.text)
        if replaces:
            return self.send_form(path, page=response.text, replaces=replaces[1], **fields)
        proposal = re.search(r'name="signed" value="(.*?)"', response.text)
        if not proposal:
            return response
        return self.send_form(re.sub(r"[^/]*$", "confirm", path, count=1), page=response.text, signed=proposal[1])

    def send_form(self, path, files=None, page="", **fields):
        """With the hidden fields of a page, as it stood when it was opened."""
        hidden = re.findall(r'type="hidden" name="(proof|seen|result|scale)" value="(.*?)"', page or self.open().text)
        return self.post(f"{self.url}/{path}", dict(hidden) | fields, files=files, timeout=60)


def staff(url, folder, name="assistant"):
    return Person(url, name=name, password=ex8("staff", name, "--course", folder).split()[-1])
