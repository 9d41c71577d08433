"""Shows verdicts: as HTML in a notebook or a page, as text in a terminal."""

import sys
import textwrap
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from jinja2 import Template

from ex8.claims import METADATA_KEY, Claim
from ex8.english import named_parts, number
from ex8.judging.verdict import MAX_LINES, Example, Finding, Grid, Line, Verdict
from ex8.kernel import current_kernel
from ex8.parts import PartId

WIDTH = 100


@dataclass
class Report:
    verdicts: list[Verdict]
    heading: str = ""
    notes: list[str] = field(default_factory=list)
    deeper: bool = False  # whether the second hints are shown unasked
    total: str = "Total"  # what the last row is called, if there is to be one
    tone: Literal["", "good", "late", "bad"] = ""  # of the heading
    versions: str = ""  # of Python and NumPy, if this is a self-check
    claims: list[Claim] = field(default_factory=list)  # a notebook saves them with the report, unseen

    def show(self) -> None:
        if current_kernel():
            shown = {"text/html": self.html(), "text/plain": self.text()}
            metadata = {METADATA_KEY: [asdict(claim) for claim in self.claims]}
            sys.modules["IPython.display"].display(shown, raw=True, metadata=metadata)
        else:
            encoding = sys.stdout.encoding or "utf-8"  # a Windows pipe cannot take λ
            print(self.text().encode(encoding, "replace").decode(encoding))

    def findings(self) -> list[tuple[list[PartId], Finding]]:
        """Each finding once, with the parts that it sinks."""
        groups: dict[str, tuple[list[PartId], Finding]] = {}
        for verdict in self.verdicts:
            if len(self.verdicts) > 1 and not verdict.worth and verdict.status == "not attempted":
                continue  # practice that is left for later
            for finding in verdict.findings:
                parts, first = groups.get(finding.cause, ([], finding))
                lines = {(line.place, line.number): line for line in (*first.lines, *finding.lines)}
                groups[finding.cause] = [*parts, verdict.part], replace(first, lines=[*lines.values()][:MAX_LINES])
        return list(groups.values())

    def text(self) -> str:
        lines = [self.heading, ""] if self.heading else []
        width = max([22, *(len(title) for title, _, _ in self.rows())]) + 2
        lines += [f"{title:<{width}}{status:<15}{points:>11}" for title, status, points in self.rows()]
        if self.versions:
            lines.append(f"Checked here with {self.versions}.")
        for note in self.all_notes():
            lines += ["", _wrapped(note)]
        for parts, finding in self.findings():
            lines += ["", _wrapped(f"{named_parts(parts)}: {finding.cause}")]
            lines += [textwrap.indent(finding.trace, "  ")] if finding.trace else []
            for remark, own in by_remark(finding.lines).items():
                lines += [
                    *(f"  {line.place}, line {line.number}:  {line.text.strip()}" for line in own),
                    f"    {remark}",
                ]
            lines += [_wrapped(f"  Hint: {finding.hint}")] if finding.hint else []
            lines += [_wrapped(f"  Deeper hint: {finding.deeper}")] if self.deeper and finding.deeper else []
            lines += _example_text(finding.example, finding.cause) if finding.example else []
        if not self.deeper and (
            stuck := [parts[0] for parts, finding in self.findings() if finding.example and finding.deeper]
        ):
            lines += ["", f"Still stuck? grader.hint({stuck[0]}) gives a deeper hint."]
        return "\n".join(lines)

    def html(self) -> str:
        return _template().render(report=self, named_parts=named_parts, by_remark=by_remark)

    def rows(self) -> list[tuple[str, str, str]]:
        def points(verdict: Verdict) -> str:
            if verdict.points is None or not verdict.worth:
                return (
                    "practice"
                    if not verdict.worth
                    else f"? / {number(verdict.worth)}"
                    if is_open(verdict)
                    else "no mark"
                )
            return f"{number(verdict.points)} / {number(verdict.worth)}"

        rows: list[tuple[str, str, str]] = [(f"{v.part}. {v.title}", v.status, points(v)) for v in self.verdicts]
        marked = [verdict for verdict in self.verdicts if verdict.points is not None or is_open(verdict)]
        if len(rows) > 1 and marked and self.total:
            earned, worth = sum(v.points or 0 for v in marked), sum(v.worth for v in marked)
            rows.append((self.total, "", f"{number(earned)} / {number(worth)}"))
        return rows

    def all_notes(self) -> list[str]:
        return list(dict.fromkeys([*(note for verdict in self.verdicts for note in verdict.notes), *self.notes]))


def is_open(verdict: Verdict) -> bool:
    return verdict.status == "to be marked"


def by_remark(lines: list[Line]) -> dict[str, list[Line]]:
    in_order = sorted(lines, key=lambda line: (line.place, line.number))
    return {line.remark: [other for other in in_order if other.remark == line.remark] for line in lines}


@cache
def _template() -> Template:
    text = Path(__file__).with_name("feedback.html").read_text(encoding="utf-8")
    return Template(text, autoescape=True, trim_blocks=True)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent="  ")


def _example_text(example: Example, cause: str) -> list[str]:
    lines = []
    marks = " (* marks what differs)" if any(grid.marked for grid in example.got) else ""
    sides = {"The smallest case that fails": example.inputs, "Expected": example.expected, f"Got{marks}": example.got}
    for label, grids in sides.items():
        columns = [_grid_text(grid) for grid in grids]
        lines += [f"  {label}:"] if grids else []
        for row in zip_longest(*columns, fillvalue=""):
            cells = (text.ljust(max(map(len, column))) for text, column in zip(row, columns, strict=True))
            lines.append(f"    {'   '.join(cells)}".rstrip())
    return lines + ([f"  {example.remark}"] if example.remark not in cause else [])


def _grid_text(grid: Grid) -> list[str]:
    cells = [[f"{x}*" if [i, j] in grid.marked else x for j, x in enumerate(row)] for i, row in enumerate(grid.rows)]
    width = max(len(text) for row in cells for text in row)
    return [grid.name, *(f"[{' '.join(text.rjust(width) for text in row)}]" for row in cells)]
