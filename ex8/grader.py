"""The Grader that students use in the notebook."""

import inspect
import os
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ex8.calling.attempt import attempt
from ex8.claims import MAX_FINGERPRINTS, Claim, fingerprints
from ex8.config import FILE_NAME, Config, home, load_config
from ex8.english import counted, listed, named_parts
from ex8.errors import Ex8Error
from ex8.judge import grader_fault, judge
from ex8.judging.key import Key
from ex8.judging.keyfile import load_exercise_key
from ex8.judging.verdict import Finding, Verdict
from ex8.lines.search import find_lines
from ex8.lines.source import excerpts_of
from ex8.lines.verdicts import wanting_lines, with_lines
from ex8.parts import Part, PartId, for_code
from ex8.pictures import ADDRESS, Album, used_in
from ex8.report import Report
from ex8.saved import cells_of, saved_notebook
from ex8.submitting.client import NotSubmitted, Submitted, submit
from ex8.submitting.credentials import without_tokens
from ex8.submitting.fitting import with_pictures
from ex8.submitting.receipt import Receipt
from ex8.submitting.session import code_to_submit
from ex8.validate import validate_notebook
from ex8.written import CUT, MAX_ANSWER, answers_in

Function = Callable[..., Any]
VERSIONS = f"Python {platform.python_version()} and NumPy {np.__version__}"


@dataclass
class _Entry:
    function: Function
    namespace: dict[str, Any]  # where it can be looked up by name, to notice a newer definition
    name: str


class Grader:
    """After `grader[3] = my_function`, `grader.check(3)` checks that part and `grader.grade()` marks them all."""

    def __init__(self) -> None:
        self.scores: dict[PartId, float | None] = {}
        self._config_path = home() / FILE_NAME
        self._entries: dict[int, _Entry] = {}
        self._claims: dict[int, Claim] = {}  # the last pass of each part, in this kernel
        self._exercise = load_exercise_key()
        load_config(self._config_path).worth(self._exercise.marked)  # so that a mistake in it shows at once

    def __setitem__(self, number: int, function: Function) -> None:
        wanted = self._part(number).function
        if not callable(function):
            raise Ex8Error(f"Register the function itself, without calling it: grader[{number}] = {wanted}")
        name = getattr(function, "__name__", "")
        if name in self._exercise.keys and name != wanted:
            raise Ex8Error(f"Part {number} marks {wanted}, not {name}.")
        namespace = getattr(function, "__globals__", {})
        name = next((known for known in (name, wanted) if namespace.get(known) is function), "")
        self._entries[number] = _Entry(function, namespace, name)

    def grade(self) -> None:
        """Mark every part, and submit if the course has an endpoint. `scores` then holds the points."""
        self._register_by_name(sys._getframe(1).f_globals)
        config, parts = load_config(self._config_path), list(self._exercise.parts)
        report = Report([], "Self-check on this computer. Nothing is submitted.", self._refresh(parts))
        endpoint, submitted = os.environ.get("EX8_ENDPOINT", config.endpoint), None
        album = Album()
        answers, written = self._written(config, report.notes, album)
        try:
            if endpoint:  # first, because a deadline may be near
                functions = [entry.function for entry in self._entries.values()]
                code = code_to_submit(functions, self._config_path.parent, self._exercise.supplied)
                body = code | {"answers": answers, "claims": [asdict(claim) for claim in self._claims.values()]}
                submitted = submit(endpoint, with_pictures(body, used_in(answers, album.pictures)))
                report.notes += _notes_on_pictures(answers, album, submitted)
        except NotSubmitted as reason:
            report.heading = f"NOT submitted: {reason}.\nBelow is a local self-check only, which does not count."
            report.tone = "bad"
        verdicts = self._mark(parts, config, with_lines=not submitted)
        report = self._as_self_check(replace(report, verdicts=verdicts))
        if submitted:
            receipt = _final_receipt(submitted, report.claims)
            report.heading, report.tone = receipt.heading(), "good" if receipt.share == 1 else "late"
            marked = {verdict.part: verdict for verdict in receipt.verdicts or []}  # the server skips practice parts
            if marked:
                report.total = "This submission"
                report.notes += _differences([v for v in verdicts if v.part in marked], list(marked.values()))
            if unexplained := [n for n, v in zip(parts, verdicts, strict=True) if n not in marked and v.findings]:
                marked |= {verdict.part: verdict for verdict in self._mark(unexplained, config)}
            verdicts, report.notes = (
                list(({v.part: v for v in verdicts} | marked).values()),
                report.notes + receipt.notes,
            )
        self.scores = {verdict.part: verdict.points for verdict in verdicts if verdict.worth}
        replace(report, verdicts=verdicts + written).show()

    def check(self, number: int, hidden: bool = False) -> None:
        """Check one part on this computer. One with points raises unless it passes, which is how nbgrader tells."""
        config, notes = load_config(self._config_path), self._refresh([number])
        [verdict] = self._mark([number], config, hidden, with_lines=not hidden)
        for finding in verdict.findings if hidden else []:
            finding.example = None  # nbgrader's feedback would show a hidden case to the student
        if (verdict.status != "passed" and verdict.worth) or not hidden:
            self._as_self_check(Report([verdict], notes=notes)).show()
        if verdict.status == "grader fault" and verdict.worth:
            raise Ex8Error(f"The grader failed on part {number}, so a person must mark it.")
        if verdict.status != "passed" and verdict.worth:
            raise Ex8Error(_why_stopped(self._part(number), verdict, config))

    def passes(self, number: int) -> bool:
        """For a cell that needs a part which may be left undone. It says so if the part does not pass."""
        self._register_by_name(sys._getframe(1).f_globals)
        self._refresh([number])
        [verdict] = self._mark([number], load_config(self._config_path), with_lines=False)
        if verdict.status != "passed":
            print(f"Skipped for now: this cell needs part {number}, your {self._part(number).function}.")
        return verdict.status == "passed"

    def hint(self, number: int) -> None:
        """Check one part, and show the deeper hints too."""
        self._register_by_name(sys._getframe(1).f_globals)
        notes = self._refresh([number])
        verdicts = self._mark([number], load_config(self._config_path))
        self._as_self_check(Report(verdicts, notes=notes, deeper=True)).show()

    def validate(self, notebook: str | Path = "") -> None:
        """Run nbgrader on the saved notebook, from the top, in a fresh kernel. It raises unless the parts pass."""
        if not os.environ.get("NBGRADER_EXECUTION"):  # or it would start itself again without end
            config = load_config(self._config_path)
            parts = [part for part, worth in for_code(config.worth(self._exercise.marked)).items() if worth]
            path = self._config_path.parent / notebook if notebook else saved_notebook(self._usual_file)
            print(validate_notebook(path, parts, config.cell_seconds))

    @property
    def _usual_file(self) -> Path:
        return self._config_path.parent / f"{self._exercise.name}.ipynb"

    def _register_by_name(self, names: dict[str, Any]) -> None:
        for number, part in self._exercise.parts.items():
            if number not in self._entries and callable(names.get(part.function)):
                self._entries[number] = _Entry(names[part.function], names, part.function)

    def _as_self_check(self, report: Report) -> Report:
        """With what staff need if their verdict differs: the versions, and which code passed."""
        claims = []
        for verdict in report.verdicts:
            if verdict.status == "passed":
                part = int(verdict.part)
                code = _fingerprints_of(self._entries[part].function)
                self._claims[part] = Claim(part, platform.python_version(), np.__version__, code)
                claims.append(self._claims[part])
        return replace(report, versions=VERSIONS, claims=claims)

    def _written(self, config: Config, notes: list[str], album: Album) -> tuple[dict[str, str], list[Verdict]]:
        """The answers, read from disk since a kernel cannot see text cells, and a row for each with points."""
        if not (questions := self._exercise.written):
            return {}, []
        path, worth = saved_notebook(self._usual_file), config.worth(self._exercise.marked)
        found = answers_in(cells_of(path, album), questions)
        answers = {name: without_tokens(text) for name, text in found.items()}
        rows = [
            Verdict(q.name, "to be marked" if q.name in answers else "not attempted", worth[q.name], title=q.title)
            for q in questions
            if worth[q.name]
        ]
        if rows and not path.exists():  # as in Colab
            notes.append("The notebook is not saved here, so no written answer goes with this. Hand in its file too.")
        elif rows:
            lengths = listed(f"{row.part} has {_length(answers.get(str(row.part), ''))}" for row in rows)
            notes.append(
                f"In {path.name} as it was last saved, {lengths}. If that is not right, save it and run this again."
            )
        for name, text in answers.items():
            if text.startswith(CUT):
                notes.append(f"Your answer to {name} is over {MAX_ANSWER:,} characters, so its end is cut off.")
        return answers, rows

    def _refresh(self, numbers: list[int]) -> list[str]:
        """Take up functions that were defined again after they were registered."""
        redefined: list[str] = []
        known = [entry.function for entry in self._entries.values()]
        for entry in (entry for number, entry in self._entries.items() if number in numbers):
            latest = entry.namespace.get(entry.name, entry.function)
            if latest is not entry.function and callable(latest):
                redefined += [entry.name] * (latest not in known)  # it is no news if another part has it already
                entry.function = latest
        return [
            f"{name} was redefined since it was registered; the new one was marked."
            for name in dict.fromkeys(redefined)
        ]

    def _part(self, number: int) -> Part:
        if number not in list(parts := self._exercise.parts):
            raise Ex8Error(f"There is no part {number!r}. {named_parts(parts)} exist.")
        return parts[number]

    def _mark(self, numbers: list[int], config: Config, hidden: bool = False, with_lines: bool = True) -> list[Verdict]:
        points, verdicts = for_code(config.worth(self._exercise.marked)), []
        groups: dict[tuple[int, str], list[Part]] = {}  # so that each function is called once for all its parts
        for part in map(self._part, numbers):
            if entry := self._entries.get(part.number):
                groups.setdefault((id(entry.function), part.function), []).append(part)
            else:
                cause = f"The cell that defines {part.function} has not been run."
                finding = Finding("unregistered", cause, status="not attempted")
                verdicts.append(Verdict(part.number, "not attempted", points[part.number], [finding], title=part.title))
        for (_, name), parts in groups.items():
            try:
                key = (load_exercise_key(hidden) if hidden else self._exercise).keys[name]
                function = self._entries[parts[0].number].function
                run = attempt(function, key.task, key.inputs, config.time_limit_seconds, key.order)
                own = judge(key, run, parts, points)
                verdicts += _pointing_at_lines(own, function, key) if with_lines else own
            except Exception as error:
                verdicts += grader_fault(error, parts, points)
        return sorted(verdicts, key=lambda verdict: verdict.part)


def _length(answer: str) -> str:
    words = counted(sum(not ADDRESS.search(word) for word in answer.split()), "word")
    pictures = len(ADDRESS.findall(answer))
    return f"{words} with {counted(pictures, 'picture')}" if pictures else words


def _notes_on_pictures(answers: dict[str, str], album: Album, submitted: Submitted) -> list[str]:
    pasted, sent = set(ADDRESS.findall(" ".join(answers.values()))), submitted.body["pictures"]
    if missing := pasted - sent.keys():
        return [
            f"{counted(len(missing), 'picture')} in your answers could not be sent. "
            "Paste a smaller PNG or JPEG, save, and submit again."
        ]
    if any(sent[name] != album.pictures[name] for name in sent):
        return ["A picture in your answers was made smaller, to fit into the submission."]
    return []


def _fingerprints_of(function: Function) -> tuple[str, ...]:
    try:
        found = fingerprints(excerpt.text for excerpt in excerpts_of(inspect.unwrap(function)))
    except Exception:  # any callable may be registered, and its mark stands without this
        return ()
    return tuple(sorted(found)[:MAX_FINGERPRINTS])


def _final_receipt(submitted: Submitted, claims: list[Claim]) -> Receipt:
    """Work is sent before it is checked. If a part then passes only here, the server is told, so that staff look."""
    receipt = submitted.await_verdict()
    failed = {verdict.part for verdict in receipt.verdicts or [] if verdict.status != "passed"}
    if any(claim.part in failed and asdict(claim) not in submitted.body["claims"] for claim in claims):
        with suppress(NotSubmitted, KeyboardInterrupt):  # the work itself is stored already
            later = submitted.send_again(claims=[asdict(claim) for claim in claims]).await_verdict()
            if later.verdicts is not None and later.share == receipt.share:
                return later
    return receipt


def _why_stopped(part: Part, verdict: Verdict, config: Config) -> str:
    todo = "Write it where it says YOUR CODE HERE in" if verdict.status == "not attempted" else "Mend"
    return (
        f"Part {part.number} does not pass yet, so Run All stops here.\n"
        f"{todo} {part.function}, run that cell, then run this one again.\n"
        + (
            "A check does NOT submit anything. To submit what you have, finished or not, run grader.grade()."
            if os.environ.get("EX8_ENDPOINT", config.endpoint)
            else "You can also go on by hand with the cells below. grader.grade() shows your marks so far."
        )
    )


def _pointing_at_lines(verdicts: list[Verdict], function: Function, key: Key) -> list[Verdict]:
    with suppress(Exception):  # the marks are settled, and stand without a line
        if parts := wanting_lines(verdicts):
            names = inspect.unwrap(function).__globals__
            return with_lines(
                verdicts, find_lines(excerpts_of(function), function.__name__, key, parts, names), key.task
            )
    return verdicts


def _differences(here: list[Verdict], there: list[Verdict]) -> list[str]:
    """Why the server's verdict is not the self-check's."""
    passed_here, passed_there = ({v.part for v in verdicts if v.status == "passed"} for verdicts in (here, there))
    reasons = {
        "passed on this computer, but not on the server. It runs the cells that this kernel has run, from the first, "
        "on new inputs, with no data files, no keyboard and only the course's packages. What it found is below.": (
            passed_here - passed_there
        ),
        "passed on the server, though what is registered now does not. A function counts if it was right after any "
        "cell that this kernel has run.": passed_there - passed_here,
    }
    return [f"{named_parts(parts)} {reason}" for reason, parts in reasons.items() if parts]
