"""The deadline rush, against a real ex8 serve on loopback. The method is in docs/benchmarks.md."""

import argparse
import asyncio
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import sqlalchemy as sql

from benchmarks.machine import describe
from ex8.key import inputs_from_json
from ex8.parts import TASKS, parts_of
from ex8_staff.course.store import Course
from ex8_staff.course.tables import attempts
from tests.endpoint import enrolled, score
from tests.support import COFI, GAUSSIAN, RIGHT, define, edited, serving

# Fast answers, because the load shares the server's cores. One student in five has a mistake to be diagnosed.
CODES = {100: COFI, 30: edited(COFI, "(X @ Theta.T - Y) * R", "X @ Theta.T * R - Y")}
FUNCTIONS = {total: define(GAUSSIAN + RIGHT["threshold-midpoints"] + code) for total, code in CODES.items()}


def body(issued: dict[str, Any], total: int) -> dict[str, Any]:
    def answer(name: str, case: dict[str, Any]) -> dict[str, Any]:
        results = map(np.asarray, FUNCTIONS[total][name](*inputs_from_json(case).values()))
        return {"values": [{"shape": result.shape, "numbers": result.ravel().tolist()} for result in results]}

    return {
        "functions": [
            {
                "parts": [part.number for part in parts_of(task)],
                "source": CODES[total],
                "run": {"answers": [answer(name, case) for case in issued["inputs"][name]]},
            }
            for name, task in TASKS.items()
        ]
    }


async def rush(url: str, tokens: list[str], seconds: float) -> list[Any]:
    """Everyone arrives at a random moment, however the server is doing. Returns latencies, and errors."""

    async def submit(number: int, token: str, due: float) -> float:
        await asyncio.sleep(due - time.perf_counter())
        total, headers = 100 if number % 5 else 30, {"Authorization": f"Bearer {token}"}
        async with session.post(f"{url}/api/v1/attempts", headers=headers) as reply:
            issued = await reply.json()
        async with session.put(
            f"{url}/api/v1/attempts/{issued['id']}", headers=headers, json=body(issued, total)
        ) as reply:
            assert score(await reply.json()) == total
        return time.perf_counter() - due

    arrivals, start = random.Random(0), time.perf_counter() + 0.2
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, force_close=True), raise_for_status=True
    ) as session:
        jobs = (submit(number, token, start + arrivals.uniform(0, seconds)) for number, token in enumerate(tokens))
        return await asyncio.gather(*jobs, return_exceptions=True)


def sustained(folder: Path, url: str, tokens: list[str], seconds: float) -> bool:
    def stored() -> int:
        with Course(folder) as course:
            return course.read(sql.select(sql.func.count(attempts.c.submitted_at)))[0][0]

    before, outcomes = stored(), asyncio.run(rush(url, tokens, seconds))
    latencies = [1000 * outcome for outcome in outcomes if isinstance(outcome, float)]
    (median, p95), errors, kept = np.percentile(latencies, [50, 95]), len(tokens) - len(latencies), stored() - before
    print(
        f"{len(tokens)} in {seconds:g} s ({len(tokens) / seconds:.0f} a second): median {median:.0f} ms, "
        f"p95 {p95:.0f} ms, {errors} errors, {kept} stored"
    )
    return p95 < 500 and not errors and kept == len(tokens)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", default="2")
    parser.add_argument("--rates", type=int, nargs="+", default=range(30, 201, 10), help="tried until one fails")
    options = parser.parse_args()
    print(describe())
    with tempfile.TemporaryDirectory() as scratch:
        tokens = enrolled(folder := Path(scratch, "course"), 1000)
        with serving(folder, "--workers", options.workers) as (url, _):
            sustained(folder, url, tokens, 60)
            for rate in options.rates:
                if not sustained(folder, url, (tokens * 10)[: 20 * rate], 20):
                    break


if __name__ == "__main__":
    main()
