"""One sandbox serves several exercises, and keeps them apart."""

import shutil

import psutil
import pytest

from ex8_staff.exercise.folder import load
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from ex8_staff.running.runner import Sandbox
from ex8_staff.sandbox.processes import MAX_BRIEFED
from tests.support import causes, failed, notebook, wait_until

DEFINITION = """
import numpy as np
from ex8_staff.exercise.definition import Exercise

exercise = Exercise("{name}", "Scaling", gives=["helpers.py", "{name}.txt", "matplotlibrc"])

@exercise.function(returns="y")
def scale(x):
    return {factor} * x

@scale.cases
def cases(rng):
    yield dict(x=rng.normal(size=3))

scale.part(1, "Scaling", 10)
"""
ANSWER = "import helpers\ndef scale(x):\n    return helpers.FACTOR * x"


@pytest.fixture
def week(tmp_path):
    """Makes an exercise whose helpers.py, data file, settings and handout all tell its number."""

    def make(number):
        name = f"week{number}"
        path = tmp_path / name
        path.mkdir()
        (path / "exercise.py").write_text(DEFINITION.format(name=name, factor=number))
        (path / "source.ipynb").write_text(notebook([f"TOLD = '{name}'"]))
        (path / "helpers.py").write_text(f"FACTOR = {number}\n")
        (path / f"{name}.txt").write_text(name)
        (path / "matplotlibrc").write_text(f"lines.linewidth: {number}\n")
        return MarkScheme(load(path), {1: 10}, 10, "seed")

    return make


@pytest.fixture
def fresh(sandbox):
    with Sandbox() as started:
        yield started


def assert_passes(scheme, sandbox, check="pass"):
    """The answer is defined only if the check, which is in its cell, holds."""
    guarded = f"import os, sys, glob, linecache\n{check}\n{ANSWER}"
    result = mark(Work({"work.ipynb": [Cell("cell 1", guarded)]}), scheme, sandbox)
    assert result.verdicts and not failed(result.verdicts), causes(result.verdicts)


def test_each_exercise_gets_its_helpers_with_no_restart(week, fresh):
    weeks = [week(2), week(3)]
    interpreters = fresh._launcher.process_ids()
    for scheme in weeks * 2:
        assert_passes(scheme, fresh)
    assert fresh._launcher.process_ids() == interpreters


def test_a_child_cannot_read_the_files_of_an_earlier_exercise(week, fresh):
    assert_passes(week(2), fresh, "assert os.path.exists('week2.txt')")
    third = week(3)
    assert_passes(third, fresh, "assert glob.glob('*.txt') == ['week3.txt']")
    assert not list(fresh._scratch.given.glob("week2*"))
    [shelved] = fresh._scratch.shelf.rglob("week2.txt")
    reads = f"try: text = open({str(shelved)!r}).read()\nexcept PermissionError: text = None\nassert text is None"
    assert_passes(third, fresh, reads)


def test_a_child_holds_no_other_exercises_handout(week, fresh):
    for number, other in ((2, 3), (3, 2)):
        held = "held = str([entry for name, entry in linecache.cache.items() if 'handout' in name])"
        assert_passes(week(number), fresh, f"{held}\nassert 'week{number}' in held and 'week{other}' not in held")


def test_a_library_keeps_no_settings_from_an_earlier_exercise(week, fresh):
    assert_passes(week(2), fresh, "import matplotlib")
    assert_passes(week(3), fresh, "import matplotlib\nassert matplotlib.rcParams['lines.linewidth'] != 2")


def test_many_exercises_keep_few_processes(week, fresh):
    weeks = [week(number) for number in range(2, MAX_BRIEFED + 4)]
    for scheme in weeks * 2:
        assert_passes(scheme, fresh)
    interpreter = psutil.Process(fresh._launcher.process_ids()[0])
    wait_until(lambda: len(interpreter.children()) == MAX_BRIEFED)


def test_files_that_were_cleared_from_the_shelf_come_back(week, fresh):
    second = week(2)
    assert_passes(second, fresh)
    assert_passes(week(3), fresh)
    [shelved] = fresh._scratch.shelf.iterdir()
    shutil.rmtree(shelved)
    assert_passes(second, fresh)


def test_a_child_ends_when_its_interpreter_is_killed(week, fresh):
    fresh.prove(week(2).folder)
    fresh._start_child()
    interpreter = psutil.Process(fresh._launcher.process_ids()[0])
    _, child = interpreter.children(recursive=True)
    interpreter.kill()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
