"""The Grader that students use in the notebook. Its pieces are in notebook/."""

import os
import sys
from pathlib import Path

from ex8.claims import Claim
from ex8.config import FILE_NAME, Config, home, load_config
from ex8.errors import Ex8Error
from ex8.judge import grader_fault
from ex8.judging.keyfile import load_exercise_key
from ex8.judging.verdict import Verdict
from ex8.notebook import checking, handing_in, signpost
from ex8.notebook.registry import Function, Registry
from ex8.notebook.stale import note_if_stale
from ex8.notebook.written_work import WrittenWork, read_written_work
from ex8.parts import Part, PartId, for_code
from ex8.report import Report
from ex8.saved import saved_notebook
from ex8.submitting.client import NotSubmitted, Submitted
from ex8.submitting.receipt import Receipt
from ex8.submitting.session import code_to_submit
from ex8.validate import validate_notebook


class Grader:
    """After `grader[3] = my_function`, `grader.check(3)` checks that part and `grader.grade()` marks them all."""

    def __init__(self) -> None:
        self.scores: dict[PartId, float | None] = {}
        self._folder = home()
        self._exercise = load_exercise_key()
        self._registry = Registry(self._exercise)
        self._claims: dict[int, Claim] = {}  # the last pass of each part, in this kernel
        self._config().worth(self._exercise.marked)  # so that a mistake in it shows at once

    def __setitem__(self, number: int, function: Function) -> None:
        self._registry.register(number, function, sys._getframe(1).f_globals)

    def grade(self) -> None:
        """Mark every part, and submit if the course has an endpoint. `scores` then holds the points."""
        self._registry.register_by_name(sys._getframe(1).f_globals)
        config = self._config()
        numbers = list(self._exercise.parts)
        notes = self._refresh(numbers)
        written = read_written_work(self._usual_file, self._exercise.written, config.worth(self._exercise.marked))
        report = Report([], "Self-check on this computer. Nothing is submitted.", notes + written.notes)

        submitted = self._submit(config, written, report)  # first, because a deadline may be near
        report.verdicts = self._mark(numbers, config, with_lines=not submitted)
        self._add_claims(report)
        if submitted:
            receipt = handing_in.final_receipt(submitted, report.claims)
            self._add_receipt(report, receipt, config)

        self.scores = {verdict.part: verdict.points for verdict in report.verdicts if verdict.worth}
        report.verdicts += written.verdicts
        report.show()

    def check(self, number: int, hidden: bool = False) -> None:
        """Check one part on this computer. One with points raises unless it passes, which is how nbgrader tells."""
        config = self._config()
        notes = self._refresh([number])
        [verdict] = self._mark([number], config, hidden, with_lines=not hidden)
        if hidden:
            for finding in verdict.findings:
                finding.example = None  # nbgrader's feedback would show a hidden case to the student

        loses_points = verdict.status != "passed" and verdict.worth > 0
        to_mend = self._registry.part(checking.part_to_mend(verdict))
        if loses_points and not hidden:
            self._point_to_the_work_left(verdict, to_mend)
        if loses_points or not hidden:
            self._show_self_check(Report([verdict], notes=notes))
        if not loses_points:
            return
        if verdict.status == "grader fault":
            raise Ex8Error(f"The grader failed on part {number}, so a person must mark it.")
        raise Ex8Error(_why_stopped(self._registry.part(number), to_mend, verdict, config))

    def passes(self, number: int) -> bool:
        """For a cell that needs a part which may be left undone. It says so if the part does not pass."""
        self._registry.register_by_name(sys._getframe(1).f_globals)
        function = self._registry.part(number).function
        if self._is_done(number, self._config()):
            return True
        print(f"Skipped for now: this cell needs part {number}, your {function}.")
        return False

    def hint(self, number: int | None = None) -> None:
        """Check one part, and show the deeper hints too. With no number, say which part to do next."""
        self._registry.register_by_name(sys._getframe(1).f_globals)
        if number is None:
            self._point_to_the_next_part()
            return
        notes = self._refresh([number])
        verdicts = self._mark([number], self._config())
        self._show_self_check(Report(verdicts, notes=notes, deeper=True))

    def validate(self, notebook: str | Path = "") -> None:
        """Run nbgrader on the saved notebook, from the top, in a fresh kernel. It raises unless the parts pass."""
        if os.environ.get("NBGRADER_EXECUTION"):  # it would start itself again without end
            return
        config = self._config()
        points = for_code(config.worth(self._exercise.marked))
        with_points = [part for part, worth in points.items() if worth]
        path = self._folder / notebook if notebook else saved_notebook(self._usual_file)
        print(validate_notebook(path, with_points, config.cell_seconds))

    def _config(self) -> Config:
        """Read afresh each time, since it may be edited while the kernel runs."""
        return load_config(self._folder / FILE_NAME)

    @property
    def _usual_file(self) -> Path:
        return self._folder / f"{self._exercise.name}.ipynb"

    def _refresh(self, numbers: list[int]) -> list[str]:
        """Take up these parts' latest functions. Returns what the student should know about which were taken."""
        notes = self._registry.refresh(numbers)
        for number in numbers:
            if number in self._registry.functions:
                notes.append(note_if_stale(self._registry.part(number).function))
        return [note for note in notes if note]

    def _point_to_the_work_left(self, verdict: Verdict, to_mend: Part) -> None:
        if verdict.status == "not attempted":
            signpost.point_to(to_mend.number, to_mend.title, self._usual_file)
            return
        remark = "Work on it next."
        if to_mend.number != verdict.part:
            remark = f"Work on it next, since part {verdict.part} needs it."
        signpost.point_back_to(to_mend.number, to_mend.title, self._usual_file, remark)

    def _point_to_the_next_part(self) -> None:
        config = self._config()
        worth = config.worth(self._exercise.marked)
        with_points_first = sorted(worth, key=lambda part: worth[part] == 0)
        for part in with_points_first:
            if not self._is_done(part, config):
                remark = "" if worth[part] else "It is practice: every part with points is done."
                signpost.point_to(part, self._exercise.marked[part].title, self._usual_file, remark)
                return
        signpost.say_all_done()

    def _is_done(self, part: PartId, config: Config) -> bool:
        """Whether a function passes, or a question has an answer in the saved notebook."""
        if isinstance(part, str):
            written = read_written_work(self._usual_file, self._exercise.written, config.worth(self._exercise.marked))
            return part in written.answers
        self._registry.refresh([part])
        [verdict] = self._mark([part], config, with_lines=False)
        return verdict.status == "passed"

    def _mark(self, numbers: list[int], config: Config, hidden: bool = False, with_lines: bool = True) -> list[Verdict]:
        points = for_code(config.worth(self._exercise.marked))
        parts = [self._registry.part(number) for number in numbers]
        functions = self._registry.functions
        verdicts = []
        for part in parts:
            if part.number not in functions:
                verdicts.append(checking.unregistered(part, points[part.number]))
        for group in checking.grouped_by_function(parts, functions):
            function = functions[group[0].number]
            try:
                exercise = load_exercise_key(hidden) if hidden else self._exercise
                key = exercise.keys[group[0].task]
                judged = checking.check_function(function, key, group, points, config.time_limit_seconds)
                if with_lines:
                    judged = checking.pointing_at_lines(judged, function, key, list(exercise.keys.values()))
            except Exception as error:
                judged = grader_fault(error, group, points)
            verdicts += judged
        return sorted(verdicts, key=lambda verdict: verdict.part)

    def _show_self_check(self, report: Report) -> None:
        self._add_claims(report)
        report.show()

    def _add_claims(self, report: Report) -> None:
        """Record what staff need if their verdict differs: the versions, and which code passed."""
        report.versions = checking.VERSIONS
        for verdict in report.verdicts:
            if verdict.status == "passed":
                number = int(verdict.part)
                claim = checking.claim_of(number, self._registry.functions[number])
                self._claims[number] = claim
                report.claims.append(claim)

    def _submit(self, config: Config, written: WrittenWork, report: Report) -> Submitted | None:
        """Submit, if the course has an endpoint. Whatever goes wrong is put in the report."""
        endpoint = handing_in.endpoint_of(config)
        if not endpoint:
            return None
        code = code_to_submit(self._registry.functions.values(), self._folder, self._exercise.supplied)
        code["assignment"] = self._exercise.name
        try:
            submitted = handing_in.hand_in(endpoint, code, written, self._claims.values())
        except NotSubmitted as reason:
            report.heading = f"NOT submitted: {reason}.\nBelow is a local self-check only, which does not count."
            report.tone = "bad"
            return None
        report.notes += handing_in.notes_on_pictures(written, submitted)
        return submitted

    def _add_receipt(self, report: Report, receipt: Receipt, config: Config) -> None:
        """Put the server's verdicts in place of the self-check's."""
        report.heading = receipt.heading()
        report.tone = "good" if receipt.share == 1 else "late"
        on_server = receipt.verdicts or []
        if on_server:
            report.total = "This submission"
            report.notes += handing_in.notes_on_differences(report.verdicts, on_server)
        report.notes += receipt.notes

        # The server skips practice parts, so those that fail are marked here again, this time with their lines.
        marked = {verdict.part for verdict in on_server}
        failing = [int(verdict.part) for verdict in report.verdicts if verdict.findings]
        explained = self._mark([number for number in failing if number not in marked], config)
        latest = {verdict.part: verdict for verdict in report.verdicts + on_server + explained}
        report.verdicts = list(latest.values())


def _why_stopped(part: Part, to_mend: Part, verdict: Verdict, config: Config) -> str:
    first_step = f"Mend {part.function}"
    if to_mend.number != part.number:
        first_step = f"Mend {to_mend.function} in part {to_mend.number}"
    elif verdict.status == "not attempted":
        first_step = f"Write it where it says YOUR CODE HERE in {part.function}"
    lines = [
        f"Part {part.number} does not pass yet, so Run All stops here.",
        f"{first_step}, run that cell, then run this one again.",
    ]
    if any(finding.name in ("timeout", "interrupted") for finding in verdict.findings):
        lines.append(
            f"Until then, run no other cell that calls {part.function}: only the grader has a time limit. "
            "If a cell hangs, press the stop button."
        )
    else:
        lines.append("You can also go on by hand with the cells below.")
    if handing_in.endpoint_of(config):
        lines.append("A check does NOT submit anything. To submit what you have, finished or not, run grader.grade().")
    else:
        lines.append("grader.grade() shows your marks so far.")
    return "\n".join(lines)
