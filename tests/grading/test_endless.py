"""What a time-out costs, and whether it is worth another try."""

import threading

import pytest

from ex8_staff.grading import pool, trial
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from ex8_staff.running.runner import OutOfTime
from tests.support import FOLDER, GAUSSIAN, POINTS, SOLVED, asked, failed, mark_files, starting_with


def marked(statement, sandbox, *cells_below):
    cells = [SOLVED[0], "import time", starting_with(GAUSSIAN, statement), *SOLVED[2:], *cells_below]
    return mark_files({"ex8.ipynb": cells}, sandbox, seconds=0.2)


@pytest.mark.parametrize(("statement", "is_worth_another_try"), [("while True: pass", False), ("time.sleep(99)", True)])
def test_a_time_out_goes_to_review_and_is_tried_again_only_if_the_clock_may_have_caused_it(
    statement, is_worth_another_try, sandbox
):
    result = marked(statement, sandbox)
    assert failed(result.verdicts) == asked(result)[0] == [1]
    assert result.retry == is_worth_another_try


def test_an_endless_function_gets_the_long_limit_once(sandbox, monkeypatch):
    limits = []
    run = sandbox.run
    monkeypatch.setattr(sandbox, "run", lambda job, *more: limits.append(job.case_seconds) or run(job, *more))
    marked("while True: pass", sandbox, "x = 1", "#markdown\ny = 2")
    assert limits.count(0.2 * trial.SECOND_RUN_FACTOR) == 1


def test_in_a_hurry_an_endless_function_is_put_off_unless_a_later_version_mends_it(sandbox):
    scheme = MarkScheme(FOLDER, POINTS, seconds=0.2, seed="test")
    cells = [Cell("cell", source) for source in (SOLVED[0], starting_with(GAUSSIAN, "while True: pass"), *SOLVED[2:])]
    with pytest.raises(OutOfTime):
        mark(Work({"session": cells}), scheme, sandbox, hurry=300)
    mended = mark(Work({"session": [*cells, Cell("cell", GAUSSIAN)]}), scheme, sandbox, hurry=300)
    assert not failed(mended.verdicts) and not mended.doubts


def test_slow_jobs_on_every_core_hold_up_no_other(monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 1)
    monkeypatch.setattr(pool, "HELD_UP_SECONDS", 0.2)
    monkeypatch.setattr(pool, "SLOW_SECONDS", 0.4)
    may_end = threading.Event()
    kept = []
    kept_by_then = []

    def tell(left):
        kept_by_then.extend(job for job, _ in kept)
        may_end.set()

    with pool.Pool([], confined=False) as jobs:
        jobs.when_only_slow_are_left = tell
        jobs.run_all(lambda job, _: job == "quick" or may_end.wait(30), ["slow", "quick", "quick"], kept.extend)
    assert kept_by_then == ["quick", "quick"] and len(kept) == 3


def test_a_job_that_only_holds_up_a_sandbox_is_not_called_slow(monkeypatch):
    monkeypatch.setattr(pool, "HELD_UP_SECONDS", 0.01)
    monkeypatch.setattr(pool, "SLOW_SECONDS", 600)
    pauses = threading.Semaphore(0)
    told = []

    def keep(batch):
        if not batch:  # none has ended for a while
            pauses.release()

    def work(job, _):
        return job == "quick" or all(pauses.acquire(timeout=30) for _ in range(10))

    with pool.Pool([], confined=False) as jobs:
        jobs.when_only_slow_are_left = told.append
        jobs.run_all(work, ["quick", "loading"], keep)
    assert told == []
