"""What an LMS says by the name that it gives a file or a folder in its download."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ex8_staff.model.records import Label


@dataclass(frozen=True)
class Download:
    label: Label  # whose it is, and when it came
    file: str | None  # what the student called it; empty for a folder, and None for the system's receipt


def matching(pattern: re.Pattern[str], names: Iterable[str]) -> dict[str, re.Match[str]]:
    """The names that fit the pattern from start to end, each with its match."""
    matches = {}
    for name in names:
        match = pattern.fullmatch(name)
        if match:
            matches[name] = match
    return matches
