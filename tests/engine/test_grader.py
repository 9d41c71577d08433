"""The Grader as a student meets it, and its config."""

import json
import socket

import pytest

import utils
from ex8.errors import Ex8Error
from tests.support import COFI, GAUSSIAN, NO_PENALTY, POINTS, THRESHOLD, define, starting_with


def test_marks_offline_and_sets_unattempted_apart(capsys, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    grader, names = utils.Grader(), define(GAUSSIAN.replace("/ m\n    return", "\n    return") + NO_PENALTY)
    grader[1] = names["estimateGaussian"]
    grader[3] = grader[4] = grader[5] = names["cofiCostFunc"]
    grader.grade()
    assert grader.scores == {1: 0, 2: 0, 3: 20, 4: 30, 5: 0, 6: 0}
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"1. Gaussian parameters wrong 0 / 15", "2. Threshold not attempted 0 / 15", "Total 50 / 100"} <= set(rows)


def test_a_redefined_function_is_noticed_and_used(capsys):
    grader, names = utils.Grader(), define(NO_PENALTY)
    grader[5] = names["cofiCostFunc"]
    define(COFI, names)
    grader.grade()
    assert grader.scores[5] == 10 and "was redefined" in capsys.readouterr().out


def test_waiting_and_importing_are_not_charged_to_the_function(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS, "time_limit_seconds": 0.3}))
    (tmp_path / "heavy.py").write_text(
        "import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end: 0"
    )
    grader = utils.Grader()
    grader[1] = define(starting_with(GAUSSIAN, "import heavy, time; time.sleep(0.4 * (len(X) == 3))"))[
        "estimateGaussian"
    ]
    grader.grade()
    assert grader.scores[1] == 15


def test_a_check_that_fails_raises_and_keeps_the_deeper_hint_back(capsys):
    grader = utils.Grader()
    grader[5] = define(NO_PENALTY)["cofiCostFunc"]
    with pytest.raises(Ex8Error, match="Part 5 does not pass"):
        grader.check(5)
    assert "Deeper hint" not in capsys.readouterr().out


def test_hint_goes_deeper(capsys):
    grader = utils.Grader()
    grader[5] = define(NO_PENALTY)["cofiCostFunc"]
    grader.hint(5)
    assert "Deeper hint" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("part", "function", "message"),
    [
        (11, print, "no part 11"),
        (1, (1, 2), "without calling it"),
        (1, define(THRESHOLD)["selectThreshold"], "marks estimateG"),
    ],
)
def test_a_slip_in_registering_is_named(part, function, message):
    with pytest.raises(Ex8Error, match=message):
        utils.Grader()[part] = function


def test_points_come_from_the_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(json.dumps({"points": POINTS | {1: 2.5}}), encoding="utf-8-sig")
    grader = utils.Grader()
    grader[1] = define(GAUSSIAN)["estimateGaussian"]
    grader.grade()
    assert grader.scores[1] == 2.5


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"points": {},\n}', "line [12], column"),
        ("[]", "expected an object"),
        ('{"points": {"1": 1, "1": 2}}', '"1" appears twice'),
        ({"pionts": POINTS}, '"pionts" is not a setting'),
        ({"points": {1: 0}}, "Every part is worth 0"),
        ({"points": POINTS | {"q3": 1}}, 'names part "q3"'),
        ({"points": {"q1": 1}}, "Every part is worth 0"),
        ('{"points": {"1": 1, "q1": 1, "Q1": 2}}', '"Q1" appears twice'),
        ({"fetch_data": 1}, "true, false or an address"),
        ({"points": POINTS | {3: "20"}}, "part 3's points"),
        ({"points": POINTS | {3: float("nan")}}, "part 3's points"),
        ({"points": POINTS, "time_limit_seconds": 0}, "time_limit_seconds"),
        ({"points": POINTS, "endpoint": "example.edu"}, "must be an address"),
        ({"points": POINTS, "endpoint": "https://a:b@example.edu"}, "no password"),
    ],
)
def test_a_mistake_in_the_config_is_named(config, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader_config.json").write_text(config if isinstance(config, str) else json.dumps(config))
    with pytest.raises(Ex8Error, match=message):
        utils.Grader()
