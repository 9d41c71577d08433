"""Reads what the self-check claimed from a notebook's saved outputs."""

import re
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from ex8.claims import MAX_CLAIMS, MAX_FINGERPRINTS, METADATA_KEY, Claim

CLAIMS = TypeAdapter(list[Claim])
ROW = re.compile(r"^(\d{1,4})\. .{1,200}  (passed|wrong|not attempted|could not run) ", re.MULTILINE)
VERSIONS = re.compile(r"^Checked here with Python (\S+) and NumPy (\S+)\.$", re.MULTILINE)
VERSION = re.compile(r"\d{1,3}(\.\d{1,3}){0,2}")
FINGERPRINT = re.compile(r"[0-9a-f]{16}")
MAX_REPORT = 20_000  # characters that are read; its table comes first


@dataclass
class SavedReport:
    run: int  # the number that Jupyter showed beside its cell
    text: str
    claims: list[Claim] | None  # None if it does not list them, as the first handouts' reports do not


def claims_in(notebook: dict[str, Any]) -> list[Claim]:
    """A report that lists its claims says which code each is about. Of the others, a part's last one holds."""
    listed: list[Claim] = []
    last_word: dict[int, Claim] = {}
    for report in sorted(_reports(notebook), key=lambda report: report.run):
        if report.claims is not None:
            listed += report.claims
            continue
        named = VERSIONS.search(report.text)
        python, numpy = named.groups() if named else (_python_of(notebook), "")
        for part, status in ROW.findall(report.text):
            if status == "passed":
                last_word[int(part)] = Claim(int(part), python, numpy)
            else:
                last_word.pop(int(part), None)
    return cleaned([*listed, *last_word.values()])


def cleaned(claims: list[Claim]) -> list[Claim]:
    """A student can write anything there, so only a few numbers and hashes are kept."""
    kept = []
    for claim in claims[-MAX_CLAIMS:]:
        code = tuple(filter(FINGERPRINT.fullmatch, claim.code[:MAX_FINGERPRINTS]))
        if 0 <= claim.part < 10_000:
            kept.append(replace(claim, python=_version(claim.python), numpy=_version(claim.numpy), code=code))
    return list(dict.fromkeys(kept))


def _version(text: str) -> str:
    numbers = VERSION.match(text)
    return numbers[0] if numbers else ""


def _python_of(notebook: dict[str, Any]) -> str:
    try:
        return str(notebook["metadata"]["language_info"]["version"])
    except (LookupError, TypeError):
        return ""


def _reports(notebook: dict[str, Any]) -> list[SavedReport]:
    reports = []
    for cell in notebook.get("cells", []):
        try:
            reports += _reports_of(cell)
        except (LookupError, TypeError, AttributeError, ValueError):
            continue  # a damaged output must not make the code unreadable
    return reports


def _reports_of(cell: dict[str, Any]) -> list[SavedReport]:
    reports = []
    run = cell.get("execution_count")
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if 'class="ex8"' not in "".join(data.get("text/html", "")):
            continue
        listed = output.get("metadata", {}).get(METADATA_KEY)
        claims = None if listed is None else CLAIMS.validate_python(listed[:MAX_CLAIMS])
        text = "".join(data["text/plain"])[:MAX_REPORT]
        reports.append(SavedReport(run if isinstance(run, int) else 0, text, claims))
    return reports
