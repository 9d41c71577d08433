"""Shows verdicts: as HTML in a notebook or a page, as text in a terminal."""

import sys
import textwrap
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from jinja2 import Template

from ex8.claims import METADATA_KEY, Claim
from ex8.english import named_parts, number
from ex8.judging.verdict import MAX_LINES, Example, Finding, Line, Verdict
from ex8.kernel import current_kernel
from ex8.parts import PartId
from ex8.values.generic import Grid

WIDTH = 100
MIN_TITLE_WIDTH = 22


class TableRow(NamedTuple):
    """A line of the table of marks, ready to show."""

    title: str
    status: str
    points: str


class SharedFinding(NamedTuple):
    """A finding, and all the parts that fail because of it."""

    parts: list[PartId]
    finding: Finding


@dataclass
class Report:
    """What a student is shown: a table of marks, then notes, then each finding."""

    verdicts: list[Verdict]
    heading: str = ""
    notes: list[str] = field(default_factory=list)
    deeper: bool = False  # whether the second hints are shown unasked
    total: str = "Total"  # what the last row is called, if there is to be one
    tone: Literal["", "good", "late", "bad"] = ""  # of the heading
    versions: str = ""  # of Python and NumPy, if this is a self-check
    claims: list[Claim] = field(default_factory=list)  # a notebook saves them with the report, unseen

    def show(self) -> None:
        """Display it in the notebook, or else print it."""
        if current_kernel():
            shown = {"text/html": self.html(), "text/plain": self.text()}
            metadata = {METADATA_KEY: [asdict(claim) for claim in self.claims]}
            sys.modules["IPython.display"].display(shown, raw=True, metadata=metadata)
        else:
            encoding = sys.stdout.encoding or "utf-8"  # a Windows pipe cannot take λ
            print(self.text().encode(encoding, "replace").decode(encoding))

    def findings(self) -> list[SharedFinding]:
        """Each finding once, however many parts it is in."""
        by_cause: dict[str, SharedFinding] = {}
        for verdict in self.verdicts:
            if len(self.verdicts) > 1 and not verdict.worth and verdict.status == "not attempted":
                continue  # practice that is left for later
            for finding in verdict.findings:
                earlier = by_cause.get(finding.cause, SharedFinding([], finding))
                merged = _with_more_lines(earlier.finding, finding.lines)
                by_cause[finding.cause] = SharedFinding([*earlier.parts, verdict.part], merged)
        return list(by_cause.values())

    def findings_to_show(self) -> list[SharedFinding]:
        """One that has the same case and hints as the one above it does not repeat them."""
        findings = self.findings()
        shown = findings[:1]
        for (_, above), (parts, finding) in pairwise(findings):
            if finding.example and _help_in(finding) == _help_in(above):
                finding = replace(finding, example=None, hint="", deeper="")
            shown.append(SharedFinding(parts, finding))
        return shown

    def rows(self) -> list[TableRow]:
        """One for each part and, if there are several, one for the total."""
        rows = []
        for verdict in self.verdicts:
            rows.append(TableRow(f"{verdict.part}. {verdict.title}", verdict.status, _points_text(verdict)))
        in_total = [verdict for verdict in self.verdicts if verdict.points is not None or is_open(verdict)]
        if len(rows) > 1 and in_total and self.total:
            earned = sum(verdict.points or 0 for verdict in in_total)
            worth = sum(verdict.worth for verdict in in_total)
            rows.append(TableRow(self.total, "", f"{number(earned)} / {number(worth)}"))
        return rows

    def all_notes(self) -> list[str]:
        """The verdicts' notes and then the report's, each once."""
        notes = []
        for verdict in self.verdicts:
            notes += verdict.notes
        return list(dict.fromkeys(notes + self.notes))

    def html(self) -> str:
        """The report for a notebook or a page."""
        return _template().render(report=self, named_parts=named_parts, by_remark=by_remark)

    def text(self) -> str:
        """The report for a terminal."""
        lines = [self.heading, ""] if self.heading else []
        lines += _table_text(self.rows())
        if self.versions:
            lines.append(f"Checked here with {self.versions}.")
        for note in self.all_notes():
            lines += ["", _wrapped(note)]
        findings = self.findings_to_show()
        for parts, finding in findings:
            lines += ["", *_finding_text(parts, finding, self.deeper)]
        with_deeper_hint = [parts[0] for parts, finding in findings if finding.example and finding.deeper]
        if with_deeper_hint and not self.deeper:
            lines += ["", f"Still stuck? grader.hint({with_deeper_hint[0]}) gives a deeper hint."]
        return "\n".join(lines)


def is_open(verdict: Verdict) -> bool:
    """Whether a person has yet to mark it."""
    return verdict.status == "to be marked"


def by_remark(lines: list[Line]) -> dict[str, list[Line]]:
    """The lines that share each remark, in the order of the notebook."""
    groups: dict[str, list[Line]] = {line.remark: [] for line in lines}
    for line in sorted(lines, key=lambda line: (line.place, line.number)):
        groups[line.remark].append(line)
    return groups


def _help_in(finding: Finding) -> tuple[Example | None, str, str]:
    return finding.example, finding.hint, finding.deeper


def _with_more_lines(finding: Finding, more: list[Line]) -> Finding:
    by_place = {(line.place, line.number): line for line in finding.lines + more}
    return replace(finding, lines=list(by_place.values())[:MAX_LINES])


def _points_text(verdict: Verdict) -> str:
    if not verdict.worth:
        return "practice"
    if verdict.points is not None:
        return f"{number(verdict.points)} / {number(verdict.worth)}"
    if is_open(verdict):
        return f"? / {number(verdict.worth)}"
    return "no mark"


@cache
def _template() -> Template:
    text = Path(__file__).with_name("feedback.html").read_text(encoding="utf-8")
    return Template(text, autoescape=True, trim_blocks=True)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent="  ")


def _table_text(rows: list[TableRow]) -> list[str]:
    longest = max((len(row.title) for row in rows), default=0)
    width = max(longest, MIN_TITLE_WIDTH) + 2
    return [f"{row.title:<{width}}{row.status:<15}{row.points:>11}" for row in rows]


def _finding_text(parts: list[PartId], finding: Finding, deeper: bool) -> list[str]:
    text = [_wrapped(f"{named_parts(parts)}: {finding.cause}")]
    if finding.trace:
        text.append(textwrap.indent(finding.trace, "  "))
    for remark, lines in by_remark(finding.lines).items():
        for line in lines:
            text.append(f"  {line.place}, line {line.number}:  {line.text.strip()}")
        text.append(f"    {remark}")
    if finding.hint:
        text.append(_wrapped(f"  Hint: {finding.hint}"))
    if deeper and finding.deeper:
        text.append(_wrapped(f"  Deeper hint: {finding.deeper}"))
    if finding.example:
        text += _example_text(finding.example, finding.cause)
    return text


def _example_text(example: Example, cause: str) -> list[str]:
    got = "Got"
    if any(grid.marked for grid in example.got):
        got = "Got (* marks what differs)"
    sections = {"The smallest case that fails": example.inputs, "Expected": example.expected, got: example.got}
    lines = []
    if example.usage:
        lines += ["  The check runs:", textwrap.indent(example.usage, "    ")]
    for label, grids in sections.items():
        if grids:
            lines += [f"  {label}:", *_side_by_side(grids)]
    if example.remark not in cause:
        lines.append(f"  {example.remark}")
    return lines


def _side_by_side(grids: list[Grid]) -> list[str]:
    """Or one below another, if they are too wide for that."""
    columns = [_grid_text(grid) for grid in grids]
    widths = [max(map(len, column)) for column in columns]
    lines = []
    if sum(widths) > WIDTH:
        for column in columns:
            lines += [f"    {line}" for line in column]
        return lines
    for row in zip_longest(*columns, fillvalue=""):
        padded = [text.ljust(width) for text, width in zip(row, widths, strict=True)]
        lines.append(f"    {'   '.join(padded)}".rstrip())
    return lines


def _grid_text(grid: Grid) -> list[str]:
    rows = [list(row) for row in grid.rows]
    for i, j in grid.marked:
        rows[i][j] += "*"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if not grid.has_labels:
        widths = [max(widths)] * len(widths)
    lines = [grid.name]
    for entries in rows:
        aligned = [entry.rjust(width) for entry, width in zip(entries, widths, strict=True)]
        if grid.has_labels:
            lines.append("  ".join(aligned))
        else:
            lines.append(f"[{' '.join(aligned)}]")
    return lines
