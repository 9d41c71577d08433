"""Shows verdicts: as HTML in a notebook or a page, as text in a terminal."""

import sys
import textwrap
from dataclasses import dataclass, field
from html import escape
from itertools import zip_longest

from ex8.kernel import current_kernel
from ex8.parts import PARTS
from ex8.verdict import Example, Finding, Grid, Verdict
from ex8.words import named_parts, number

WIDTH = 100
# Text takes the page's colour and tints are translucent, so that light and dark themes both work.
STYLE = """
.ex8 {max-width: 56em; line-height: 1.45; font-family: system-ui, sans-serif}
.ex8 p {margin: .4em 0 !important; padding: 0 !important}
.ex8 table {border-collapse: collapse; margin: .3em 0 !important; font-size: 1em !important}
.ex8 table {table-layout: auto !important}
.ex8 table tr {background: none !important}
.ex8 th, .ex8 td {text-align: left !important; padding: .2em .8em !important}
.ex8 .marks tr {border-bottom: 1px solid #8884}
.ex8 .marks .number, .ex8 .grid td {text-align: right !important}
.ex8 .status {padding: .05em .6em; border-radius: 1em; background: #8883; white-space: nowrap}
.ex8 .passed {background: #1a9e5544} .ex8 .wrong {background: #e5484d44}
.ex8 .could-not-run, .ex8 .grader-fault {background: #e5a00055}
.ex8 .finding {border-left: 4px solid #e5484d; background: #8881; padding: .4em 1em; margin: .8em 0}
.ex8 .finding.calm {border-color: #888} .ex8 .finding.note {border-color: #e5a000}
.ex8 .label {opacity: .75; font-size: .9em}
.ex8 .side, .ex8 .pair {display: flex; flex-wrap: wrap; gap: .2em 1.6em; align-items: flex-start}
.ex8 .pair {column-gap: 3em}
.ex8 .grid {font-family: ui-monospace, monospace; font-size: .9em; max-width: 100%; overflow-x: auto}
.ex8 .grid table {border: solid #888 !important; border-width: 0 2px !important}
.ex8 .grid td {padding: .05em .5em !important; white-space: nowrap}
.ex8 mark {background: #e5484d44; color: inherit; font-weight: bold; padding: 0 .2em}
.ex8 pre {margin: .4em 0 !important; padding: .4em .8em !important; background: #8882 !important; white-space: pre-wrap}
.ex8 .pair {margin-bottom: .5em}
.ex8 summary {cursor: pointer; display: list-item}
"""


@dataclass
class Report:
    verdicts: list[Verdict]
    heading: str = ""
    notes: list[str] = field(default_factory=list)
    deeper: bool = False  # whether the second hints are shown unasked
    total: str = "Total"  # what the last row is called, if there is to be one

    def show(self) -> None:
        if current_kernel():
            sys.modules["IPython.display"].display({"text/html": self.html(), "text/plain": self.text()}, raw=True)
        else:
            encoding = sys.stdout.encoding or "utf-8"  # a Windows pipe cannot take λ
            print(self.text().encode(encoding, "replace").decode(encoding))

    def findings(self) -> list[tuple[list[int], Finding]]:
        """Each finding once, with the parts that it sinks."""
        groups: dict[str, tuple[list[int], Finding]] = {}
        for verdict in self.verdicts:
            for finding in verdict.findings:
                groups.setdefault(finding.cause, ([], finding))[0].append(verdict.part)
        return list(groups.values())

    def text(self) -> str:
        lines = [self.heading, ""] if self.heading else []
        lines += [f"{title:<24}{status:<15}{points:>11}" for title, status, points in self._rows()]
        for note in self._notes():
            lines += ["", _wrapped(note)]
        for parts, finding in self.findings():
            lines += ["", _wrapped(f"{named_parts(parts)}: {finding.cause}")]
            lines += [textwrap.indent(finding.trace, "  ")] if finding.trace else []
            lines += [_wrapped(f"  Hint: {finding.hint}")] if finding.hint else []
            lines += [_wrapped(f"  Deeper hint: {finding.deeper}")] if self.deeper and finding.deeper else []
            lines += _example_text(finding.example) if finding.example else []
        if not self.deeper and (stuck := [parts[0] for parts, finding in self.findings() if finding.example]):
            lines += ["", f"Still stuck? grader.hint({stuck[0]}) gives a deeper hint."]
        return "\n".join(lines)

    def html(self) -> str:
        heading = "".join(f"<p><b>{escape(line)}</b></p>" for line in self.heading.splitlines())
        table = f'<table class="marks">{"".join(_row_html(*row) for row in self._rows())}</table>'
        findings = "".join(self._finding_html(parts, finding) for parts, finding in self.findings())
        notes = "".join(f'<div class="finding note"><p>{escape(note)}</p></div>' for note in self._notes())
        return f'<style>{STYLE}</style><div class="ex8">{heading}{table}{notes}{findings}</div>'

    def _rows(self) -> list[tuple[str, str, str]]:
        rows: list[tuple[str, str, str]] = [
            (
                f"{v.part}. {PARTS[v.part].title}",
                v.status,
                "no mark" if v.points is None else f"{number(v.points)} / {number(v.worth)}",
            )
            for v in self.verdicts
        ]
        marked = [verdict for verdict in self.verdicts if verdict.points is not None]
        if len(rows) > 1 and marked and self.total:
            earned, worth = sum(v.points or 0 for v in marked), sum(v.worth for v in marked)
            rows.append((self.total, "", f"{number(earned)} / {number(worth)}"))
        return rows

    def _notes(self) -> list[str]:
        return list(dict.fromkeys([*(note for verdict in self.verdicts for note in verdict.notes), *self.notes]))

    def _finding_html(self, parts: list[int], finding: Finding) -> str:
        calm = all(verdict.status == "not attempted" for verdict in self.verdicts if verdict.part in parts)
        html = f"<p><b>{named_parts(parts)}: {escape(finding.cause)}</b></p>"
        html += f"<pre>{escape(finding.trace)}</pre>" if finding.trace else ""
        html += f"<p>Hint: {escape(finding.hint)}</p>" if finding.hint else ""
        html += _example_html(finding.example) if finding.example else ""
        if finding.deeper:
            html += "<details open>" if self.deeper else "<details>"
            html += f"<summary>A deeper hint</summary><p>{escape(finding.deeper)}</p></details>"
        return f'<div class="{"finding calm" if calm else "finding"}">{html}</div>'


def _row_html(title: str, status: str, points: str) -> str:
    if not status:
        return f'<tr><th>{title}</th><td></td><th class="number">{points}</th></tr>'
    badge = f'<span class="status {escape(status.replace(" ", "-"))}">{escape(status)}</span>'
    return f'<tr><td>{title}</td><td>{badge}</td><td class="number">{points}</td></tr>'


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent="  ")


def _example_html(example: Example) -> str:
    def table(grid: Grid) -> str:
        def cell(i: int, j: int, text: str) -> str:
            return f"<td><mark>{escape(text)}</mark></td>" if [i, j] in grid.marked else f"<td>{escape(text)}</td>"

        rows = "".join(
            f"<tr>{''.join(cell(i, j, x) for j, x in enumerate(row))}</tr>" for i, row in enumerate(grid.rows)
        )
        return f'<div class="grid">{escape(grid.name)}<table>{rows}</table></div>'

    def side(label: str, grids: list[Grid]) -> str:
        tables = "".join(map(table, grids))
        return f'<div><p class="label">{label}</p><div class="side">{tables}</div></div>' if grids else ""

    html = side("The smallest case that fails", example.inputs)
    html += f'<div class="pair">{side("Expected", example.expected)}{side("Your function gave", example.got)}</div>'
    html += f"<p>{escape(example.remark)}</p>" if example.remark else ""
    return html + f"<details><summary>Run this case yourself</summary><pre>{escape(example.call)}</pre></details>"


def _example_text(example: Example) -> list[str]:
    lines = []
    marks = " (* marks what differs)" if any(grid.marked for grid in example.got) else ""
    sides = {"The smallest case that fails": example.inputs, "Expected": example.expected, f"Got{marks}": example.got}
    for label, grids in sides.items():
        columns = [_grid_text(grid) for grid in grids]
        lines += [f"  {label}:"] if grids else []
        for row in zip_longest(*columns, fillvalue=""):
            cells = (text.ljust(max(map(len, column))) for text, column in zip(row, columns, strict=True))
            lines.append(f"    {'   '.join(cells)}".rstrip())
    return lines + ([f"  {example.remark}"] if example.remark else [])


def _grid_text(grid: Grid) -> list[str]:
    cells = [[f"{x}*" if [i, j] in grid.marked else x for j, x in enumerate(row)] for i, row in enumerate(grid.rows)]
    width = max(len(text) for row in cells for text in row)
    return [grid.name, *(f"[{' '.join(text.rjust(width) for text in row)}]" for row in cells)]
