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
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np

from benchmarks.grading import USUAL
from benchmarks.machine import set_up
from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from tests.courses import sent_in
from tests.support import COFI, FIRST_THREE, edited, serving, starting_with
from tests.visitors import enrolled, score

UNMASKED = edited(COFI, "(X @ Theta.T - Y) * R", "X @ Theta.T * R - Y")


def sessions(count: int) -> list[tuple[list[str], int]]:
    """The handout's cells as far as "Your marks", with the total that they earn. Three in ten have a mistake."""
    cells = [cell for cell in json.loads((ROOT / "ex8.ipynb").read_bytes())["cells"] if cell["cell_type"] == "code"]
    cells = cells[: [cell["id"] for cell in cells].index("grade") + 1]
    found = []
    for number, functions in zip(range(count), itertools.cycle(itertools.product(*USUAL))):
        is_wrong = number % 10 < 3
        own = dict(zip(FIRST_THREE, [*functions[:2], UNMASKED if is_wrong else functions[2]], strict=True))
        own = {name: starting_with(code, f"author = {number}") for name, code in own.items()}
        found.append(([own.get(cell["id"], "".join(cell["source"])) for cell in cells], 30 if is_wrong else 100))
    return found


async def rush(urls: list[str], tokens: list[str], seconds: float, wait: bool) -> list[Any]:
    """Everyone arrives at a random moment, however the server is doing. Returns their two waits, or an error."""

    async def ask(method: str, ticket: str, token: str, body: object = None) -> Any:
        """Any server and then, if that is down, the last, as a load balancer would."""
        options: dict[str, Any] = {"headers": {"Authorization": f"Bearer {token}"}, "json": body}
        for tries_left, url in ((len(urls) - 1, arrivals.choice(urls)), (0, urls[-1])):
            with suppress(*[aiohttp.ClientConnectionError, aiohttp.ClientPayloadError] * tries_left):
                async with session.request(method, f"{url}/api/v2/submissions/{ticket}", **options) as reply:
                    return await reply.json()

    async def submit(token: str, cells: list[str], total: int, due: float) -> tuple[float, float]:
        await asyncio.sleep(due - time.perf_counter())
        receipt = await ask("PUT", ticket := secrets.token_hex(16), token, {"cells": cells})
        stored, pause = time.perf_counter() - due, 0.05
        while wait and receipt["verdicts"] is None:  # as the notebook does
            await asyncio.sleep(pause)
            pause = min(1.2 * pause, 2)
            receipt = await ask("GET", ticket, token)
        assert not wait or score(receipt) == total
        return stored, time.perf_counter() - due

    work, arrivals, start = sessions(len(tokens)), random.Random(0), time.perf_counter() + 0.5
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    async with aiohttp.ClientSession(connector=connector, raise_for_status=True) as session:
        jobs = (submit(t, *own, start + arrivals.uniform(0, seconds)) for t, own in zip(tokens, work, strict=True))
        return await asyncio.gather(*jobs, return_exceptions=True)


def sustained(folder: Path, urls: list[str], tokens: list[str], seconds: float, wait: bool) -> bool:
    def stored() -> int:
        with Course(folder) as course:
            return len(sent_in(course))

    before, outcomes = stored(), asyncio.run(rush(urls, tokens, seconds, wait))
    waits = [outcome for outcome in outcomes if isinstance(outcome, tuple)]
    (median, p95), errors, kept = np.percentile(waits, [50, 95], axis=0), len(tokens) - len(waits), stored() - before
    marks = f"; marks: median {median[1]:.2f} s, p95 {p95[1]:.2f} s" if wait else ""
    print(
        f"{len(tokens)} in {seconds:g} s ({len(tokens) / seconds:.0f} a second): {errors} errors, {kept} stored; "
        f"acknowledged: median {1000 * median[0]:.0f} ms, p95 {1000 * p95[0]:.0f} ms{marks}"
    )
    return p95[0] < 0.25 and not errors and kept == len(tokens)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", default="1")
    parser.add_argument("--rates", type=int, nargs="*", default=[300, 500, 700, 1000], help="tried until one fails")
    options = parser.parse_args()
    print(set_up())
    with tempfile.TemporaryDirectory() as scratch:
        tokens = enrolled(folder := Path(scratch, "course"), 2000)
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
