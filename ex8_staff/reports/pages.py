"""Fills the templates. The files in a course folder and the server's live pages are the same pages."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ex8.parts import PARTS
from ex8.report import Report
from ex8.verdict import Finding, Verdict
from ex8.words import counted, named_parts
from ex8_staff.course.gradebook import Row


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def _feedback(verdicts: list[Verdict]) -> Markup:
    return Markup(Report(verdicts).html())  # it escapes everything that it is given


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(number=number, feedback=_feedback, counted=counted)
TEMPLATES.globals.update(PARTS=PARTS)


@dataclass
class CommonMistake:
    function: str
    finding: Finding
    parts: str
    rows: list[Row]


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def class_report(rows: list[Row], points: dict[int, float], link: Callable[[str], str], **extra: Any) -> str:
    marked = [row for row in rows if row.total is not None]
    totals, full = [row.total or 0 for row in marked], sum(points.values())
    bins = Counter(int(round(10 * total / full, 6)) for total in totals)
    return render(
        "report.html",
        rows=rows,
        link=link,
        full=full,
        statuses=Counter(row.status for row in rows),
        marked=len(marked),
        averages={"mean": round(fmean(totals), 1), "median": median(totals)} if totals else {},
        histogram=[(number(full * step / 10), bins[step]) for step in range(11)],
        passes={part: sum(row.marks[part] == points[part] for row in marked) for part in PARTS},
        mistakes=common_mistakes(rows),
        **{"live": False} | extra,
    )


def common_mistakes(rows: list[Row]) -> list[CommonMistake]:
    """Most common first. Work that was not begun is in the pass rates, and is no mistake."""
    seen: dict[tuple[str, str], list[tuple[Row, int, Finding]]] = defaultdict(list)
    for row in rows:
        for verdict in row.verdicts:
            for finding in verdict.findings:
                if verdict.status != "grader fault" and finding.name not in ("blank", "undefined", "unregistered"):
                    kind = finding.cause if finding.name.startswith("raised") else finding.name
                    seen[PARTS[verdict.part].task.name, kind].append((row, verdict.part, finding))
    mistakes = []
    for (function, _), cases in seen.items():
        usual = Counter(finding.cause for _, _, finding in cases).most_common(1)[0][0]
        finding = next(finding for _, _, finding in cases if finding.cause == usual)
        students = {row.student.id: row for row, _, _ in cases}
        mistakes.append(
            CommonMistake(function, finding, named_parts({part for _, part, _ in cases}), list(students.values()))
        )
    return sorted(mistakes, key=lambda mistake: -len(mistake.rows))
