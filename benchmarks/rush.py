"""The deadline rush, against a real ex8 serve on loopback. The method is in docs/benchmarks.md."""

import argparse
import asyncio
import itertools
import json
import os
import random
import secrets
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np

from benchmarks.grading import USUAL
from benchmarks.machine import set_up
from ex8.submitting.client import HELD_SECONDS, PAUSE_SECONDS
from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from tests.courses import sent_in
from tests.support import COFI, FIRST_THREE, edited, serving, starting_with
from tests.visitors import enrolled, score

UNMASKED = edited(COFI, "(X @ Theta.T - Y) * R", "X @ Theta.T * R - Y")


@dataclass(frozen=True)
class Session:
    """What one student's kernel ran, and the total that it earns."""

    cells: list[str]
    total: int


@dataclass(frozen=True)
class Waits:
    """In seconds, from the moment that the student arrived."""

    acknowledged: float
    marked: float


def sessions(count: int, styles: list[list[str]]) -> list[Session]:
    """The handout's cells as far as "Hand in". Three in ten have a mistake."""
    handout = {}
    for cell in json.loads((ROOT / "ex8.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            handout[cell["id"]] = "".join(cell["source"])
        if cell["id"] == "grade":
            break
    combinations = itertools.cycle(itertools.product(*styles))
    found = []
    for number in range(count):
        functions = list(next(combinations))
        is_wrong = number % 10 < 3
        if is_wrong:
            functions[2] = UNMASKED
        cells = dict(handout)
        for name, code in zip(FIRST_THREE, functions, strict=True):
            cells[name] = starting_with(code, f"author = {number}")
        found.append(Session(list(cells.values()), 30 if is_wrong else 100))
    return found


async def rush(
    urls: list[str], tokens: list[str], work: list[Session], seconds: float, wait: bool
) -> list[Waits | BaseException]:
    """Everyone arrives at a random moment, however the server is doing."""
    arrivals = random.Random(0)

    async def ask_at(url: str, method: str, ticket: str, token: str, body: object) -> Any:
        headers = {"Authorization": f"Bearer {token}"}
        async with client.request(method, f"{url}/api/v2/submissions/{ticket}", headers=headers, json=body) as reply:
            return await reply.json()

    async def ask(method: str, ticket: str, token: str, body: object = None) -> Any:
        """Any server and then, if that is down, the last, as a load balancer would."""
        try:
            return await ask_at(arrivals.choice(urls), method, ticket, token, body)
        except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
            if len(urls) == 1:
                raise
            return await ask_at(urls[-1], method, ticket, token, body)

    async def submit(token: str, session: Session, due: float) -> Waits:
        await asyncio.sleep(due - time.perf_counter())
        ticket = secrets.token_hex(16)
        receipt = await ask("PUT", ticket, token, {"cells": session.cells})
        acknowledged = time.perf_counter() - due
        while wait and receipt["verdicts"] is None:  # as the notebook does
            ask_again_at = time.perf_counter() + PAUSE_SECONDS
            receipt = await ask("GET", f"{ticket}?wait={HELD_SECONDS}", token)
            if receipt["verdicts"] is None:
                await asyncio.sleep(ask_again_at - time.perf_counter())
        assert not wait or score(receipt) == session.total
        return Waits(acknowledged, time.perf_counter() - due)

    start = time.perf_counter() + 0.5
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    async with aiohttp.ClientSession(connector=connector, raise_for_status=True) as client:
        jobs = []
        for token, session in zip(tokens, work, strict=True):
            jobs.append(submit(token, session, start + arrivals.uniform(0, seconds)))
        return await asyncio.gather(*jobs, return_exceptions=True)


def count_stored(folder: Path) -> int:
    with Course(folder) as course:
        return len(sent_in(course))


def sustained(
    folder: Path, urls: list[str], tokens: list[str], seconds: float, wait: bool, styles: list[list[str]] = USUAL
) -> bool:
    """Run one rush and report it. True if the server kept up."""
    before = count_stored(folder)
    outcomes = asyncio.run(rush(urls, tokens, sessions(len(tokens), styles), seconds, wait))
    stored = count_stored(folder) - before
    waits = [outcome for outcome in outcomes if isinstance(outcome, Waits)]
    errors = len(tokens) - len(waits)
    median, p95 = np.percentile([each.acknowledged for each in waits], [50, 95])
    line = (
        f"{len(tokens)} in {seconds:g} s ({len(tokens) / seconds:.0f} a second): {errors} errors, {stored} stored; "
        f"acknowledged: median {1000 * median:.0f} ms, p95 {1000 * p95:.0f} ms"
    )
    if wait:
        marks_median, marks_p95 = np.percentile([each.marked for each in waits], [50, 95])
        line += f"; marks: median {marks_median:.2f} s, p95 {marks_p95:.2f} s"
    print(line)
    return p95 < 0.25 and not errors and stored == len(tokens)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", default="1")
    parser.add_argument("--rates", type=int, nargs="*", default=[300, 500, 700, 1000], help="tried until one fails")
    options = parser.parse_args()
    print(set_up())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "course")
        tokens = enrolled(folder, 2000)
        with serving(folder, "--workers", options.workers) as (url, _):
            sustained(folder, [url], tokens[:1000], 60, wait=True)
            if os.environ.get("EX8_DATABASE_URL"):
                with serving(folder) as (second, process):
                    print("Two servers, of which one is killed halfway:")
                    threading.Timer(30, process.kill).start()
                    sustained(folder, [second, url], tokens[1000:], 60, wait=True)
            for rate in options.rates:
                if not sustained(folder, [url], (tokens * 5)[: 10 * rate], 10, wait=False):
                    break


if __name__ == "__main__":
    main()
