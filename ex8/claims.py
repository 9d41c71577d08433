"""What a student's own self-check said. It may raise a question, and never earns a point."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

METADATA_KEY = "ex8_claims"  # in the output that shows a report
MAX_CLAIMS = 200
MAX_FINGERPRINTS = 50


@dataclass(frozen=True)
class Claim:
    """That a part passed on the student's computer. A version is empty if it is not known."""

    part: int
    python: str = ""
    numpy: str = ""
    code: tuple[str, ...] = ()  # the fingerprints of the function that was checked and of its helpers, if known


def fingerprints(sources: Iterable[str]) -> set[str]:
    """One for each top-level function or class. Comments and spaces make no difference to it."""
    found = set()
    for source in sources:
        for lines in _functions(source):
            text = "".join("".join(lines).split())
            found.add(hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16])
    return found


def _functions(source: str) -> list[list[str]]:
    """The lines of each. It does not parse them, since the student's Python may be newer than this one."""
    functions: list[list[str]] = []
    is_inside = False
    for line in source.splitlines():
        code = line.partition("#")[0]
        if code.startswith(("def ", "class ")):
            functions.append([])
            is_inside = True
        elif re.match(r"[^\s)]", code):
            is_inside = False
        if is_inside:
            functions[-1].append(code)
    return functions
