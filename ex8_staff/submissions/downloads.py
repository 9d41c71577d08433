"""Reads the names in a download from Canvas, Moodle, Blackboard or Brightspace."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from ex8_staff.course.lateness import LATE, UNKNOWN, read_time
from ex8_staff.course.records import Label
from ex8_staff.submissions.files import File, Unreadable
from ex8_staff.textfiles import decode, shown

CANVAS = re.compile(r"(?P<name>.*?)(?P<late>_LATE)?_(?P<id>\d+)_(?:(?P<number>\d+)_(?P<file>.+)|(?:text|link)\.html)")
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_(?:[^\W_]{5}|\d+))_(?:(?P<number>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
CANVAS_REPEAT = re.compile(r"-(\d+|[0-9a-f-]{36})(?=\.py$)")  # a module must get its own name back
MOODLE = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d*)_)?assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?")
BLACKBOARD = re.compile(
    r"(?P<head>.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)(?:\.txt|_(?P<file>.+))"
)
BLACKBOARD_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<day>[^-]*\d{4}[^-]*?) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)"
    r"(?P<half> ?[AP]M)?(?: - (?P<file>.+))?"
)

Entries = dict[str, list[File]]  # the files under each name in one folder


@dataclass(frozen=True)
class Download:
    label: Label
    file: str | None  # the student's own name for it; empty for a folder, and None for the system's receipt


def read_names(entries: Entries) -> dict[str, Download]:
    """Those that a system wrote. A student names only the end of an entry, so the commonest reading wins."""
    readers: list[Callable[[Entries], dict[str, Download]]] = [_moodle, _blackboard, _brightspace, _canvas]
    found: dict[str, Download] = {}
    for reading in sorted((reader(entries) for reader in readers), key=len, reverse=True):
        found = reading | found
    return found


def _matches(pattern: re.Pattern[str], names: Iterable[str]) -> dict[str, re.Match[str]]:
    return {name: match for name in names if (match := pattern.fullmatch(name))}


def _canvas(entries: Entries) -> dict[str, Download]:
    named = {
        entry: match for entry, match in _matches(CANVAS, entries).items() if not re.search("[A-Z]", match["name"])
    }
    matches = named | _matches(CANVAS_ANONYMOUS, entries)
    # Names such as lab_2026_08_x only look like Canvas's own. It repeats no file's number, nor a student's file name.
    numbered = [match for match in matches.values() if match["number"]]
    repeats = Counter(key for m in numbered for key in (m["number"], (m["name"], m.groupdict().get("id"), m["file"])))
    if any(count > 1 for count in repeats.values()) or any(
        re.search(r"_20\d\d_[01]\d_", m[0][: m.start("file")]) for m in numbered
    ):
        return {}
    labels = {
        entry: Label(f"{match['name']}_{user}" if user else match["name"], "canvas", user, match["name"])
        for entry, match in matches.items()
        for user in [match.groupdict().get("id", "")]
    }
    late = {labels[entry] for entry, match in matches.items() if match["late"]}
    return {
        entry: Download(
            replace(label, handed_in=LATE * (label in late)), CANVAS_REPEAT.sub("", matches[entry]["file"] or entry)
        )
        for entry, label in labels.items()
    }


def _moodle(entries: Entries) -> dict[str, Download]:
    found = {}
    for entry, match in _matches(MOODLE, entries).items():
        name, number = match["name"], match["id"] or ""
        label = Label(f"{name}_{number}" if number else name, "moodle", number, name, UNKNOWN)
        found[entry] = Download(label, match["file"] or "")
    return found


def _blackboard(entries: Entries) -> dict[str, Download]:
    """A title and a username may both hold underscores. Only a receipt says where one ends."""
    matches, names, titles = _matches(BLACKBOARD, entries), {}, set()
    for entry, match in matches.items():
        with suppress(Unreadable):
            load = None if match["file"] else entries[entry][0].load
            receipt = BLACKBOARD_RECEIPT.match(decode(load()[:2000])) if load else None
            if receipt and match["head"].endswith(f"_{receipt['username']}"):
                names[receipt["username"]] = shown(receipt["name"][:200])
                titles.add(match["head"].removesuffix(receipt["username"]))
    found = {}
    for entry, match in matches.items():
        head = match["head"]
        title = max((title for title in titles if head.startswith(title)), key=len, default="")
        username = head.removeprefix(title) if title or head.count("_") != 1 else head.partition("_")[2]
        time = read_time(f"{match['day']} {match['time'].replace('-', ':')}")
        found[entry] = Download(Label(username, "blackboard", username, names.get(username, ""), time), match["file"])
    return found


def _brightspace(entries: Entries) -> dict[str, Download]:
    found = {}
    for entry, match in _matches(BRIGHTSPACE, entries).items():
        time = read_time(f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}")
        label = Label(f"{match['name']}_{match['id']}", "brightspace", match["id"], match["name"], time)
        found[entry] = Download(label, match["file"] or "")
    return found
