"""Reads who is on each line of a roster or a gradebook. The same reading serves for enrolling and for exporting."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from ex8_staff.course.lateness import read_time
from ex8_staff.course.records import Student
from ex8_staff.sheets.reading import Line, Sheet, label

ID_COLUMNS = ("student", "student id", "username")
EMAIL_COLUMNS = ("email address", "email")
GROUP_COLUMNS = ("group", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
BLACKBOARD_ITEM = re.compile(r"(.*?)\s*(?:\[[^\]]*?:\D*([\d.,]+)[^\]]*\])?\s*\|(\d+)")
# Moodle translates the word, and the headers. An identifier is the word and a number.
PARTICIPANT = re.compile(r"([^\W\d][^\d@]*?)\s*(\d+)")
MIN_WORKSHEET_COLUMNS = 5

People = list[tuple[Line, Student]]


def is_canvas(line: Line, following: Line) -> bool:
    labels = set(line.labels)
    return "id" in labels and bool(labels & {"sisloginid", "sisuserid"} or {"student", "section"} <= labels)


def is_moodle(line: Line, following: Line) -> bool:
    if "identifier" in line.labels:
        return True
    has_maximum = any(re.fullmatch(r"\d+([.,]\d+)?", cell) for cell in following.cells)
    is_wide = sum(map(bool, line.cells)) >= MIN_WORKSHEET_COLUMNS and not re.search(r"\d", "".join(line.cells))
    return is_wide and has_maximum and bool(PARTICIPANT.fullmatch(following[0])) and bool(_modified_columns(line))


def is_blackboard(line: Line, following: Line) -> bool:
    has_items = any(BLACKBOARD_ITEM.fullmatch(cell) for cell in line.cells)
    return "username" in line.labels and (has_items or {"lastaccess", "availability"} <= set(line.labels))


def is_brightspace(line: Line, following: Line) -> bool:
    labels = set(line.labels)
    return "orgdefinedid" in labels or {"username", "endoflineindicator"} <= labels


def is_roster(line: Line, following: Line) -> bool:
    is_plain = any(label(name) in line.labels for name in (*ID_COLUMNS, *EMAIL_COLUMNS, "id"))
    return is_plain or any(is_header(line, following) for is_header in (is_canvas, is_moodle, is_brightspace))


def people_in(sheet: Sheet) -> People:
    header, first = sheet.header, next(iter(sheet.rows), sheet.header)
    if is_canvas(header, first):
        return canvas_people(sheet)
    if is_blackboard(header, first) or is_brightspace(header, first):
        return username_people(sheet)
    if sheet.column("student", "student id") is None and is_moodle(header, first):
        return moodle_people(sheet)
    columns = [name for name in (*ID_COLUMNS, *EMAIL_COLUMNS, "id") if sheet.column(name) is not None]
    own_id = _reader(sheet, *columns)
    other_id = _reader(sheet, *(name for name in (*columns[1:], "id number") if name not in EMAIL_COLUMNS))
    return _people(sheet, lambda line: {"id": own_id(line), "other_id": other_id(line)})


def canvas_people(sheet: Sheet) -> People:
    number, login, sis, name = (
        _reader(sheet, *names)
        for names in (["id"], ["sis login id", "sis user id"], ["sis user id", "integration id"], ["student"])
    )

    def details(line: Line) -> dict[str, str]:
        user = _whole(number(line))
        return {"id": login(line) or user, "canvas_id": user, "other_id": sis(line), "name": name(line)}

    # "Points Possible" has no id.
    return [
        (line, s)
        for line, s in _people(sheet, details)
        if s.canvas_id and s.name not in ("Student, Test", "Test Student")
    ]


def moodle_people(sheet: Sheet) -> People:
    identifier, email, other_id = (
        sheet.column("identifier") or 0,
        _reader(sheet, *EMAIL_COLUMNS),
        _reader(sheet, "username", "id number"),
    )
    name_column = sheet.column("full name", "name")
    if name_column is None and sheet.column("identifier") is None and _names_follow(sheet):
        name_column = 1

    def details(line: Line) -> dict[str, str | None]:
        match, name = PARTICIPANT.fullmatch(_tidy(line[identifier])), _tidy(line[name_column])
        name = "" if match and name.startswith(match[1]) and name.endswith(match[2]) else name  # marked blind
        address = email(line) or next((_tidy(cell) for cell in line.cells[:5] if "@" in cell), "")
        made_up = f"{name or match[1].strip()}_{match[2]}" if match else ""
        return {
            "id": address or made_up,
            "email": address,
            "name": name,
            "moodle_id": match and match[2],
            "other_id": other_id(line),
        }

    return _people(sheet, details)


def moodle_times(sheet: Sheet) -> dict[int, str]:
    """When each line's work was last changed, by line number. A line with no work has none."""
    column = sheet.column("last modified (submission)")
    column = next(iter(_modified_columns(sheet.header)), None) if column is None else column
    return {line.number: read_time(line[column]) for line in sheet.rows if re.search(r"\d", line[column])}


def moodle_status(sheet: Sheet, line: Line) -> str:
    """What the worksheet says about a line's lateness and extension. Nothing if its headers are not in English."""
    return " ".join(line[sheet.column("status")].split())


def has_groups(sheet: Sheet) -> bool:
    return sheet.column(*GROUP_COLUMNS) is not None


def username_people(sheet: Sheet) -> People:
    """Blackboard's and Brightspace's. The second puts a # before each id."""
    username, number = _reader(sheet, "username"), _reader(sheet, "orgdefinedid", "student id")

    def details(line: Line) -> dict[str, str]:
        name, other = (read(line).removeprefix("#") for read in (username, number))
        return {"id": name or other, "other_id": other}

    return _people(sheet, details)


def _people(sheet: Sheet, details: Callable[[Line], dict[str, Any]]) -> People:
    name, first, last, email, group = (
        _reader(sheet, *names)
        for names in (["full name", "name"], ["first name"], ["last name", "surname"], EMAIL_COLUMNS, GROUP_COLUMNS)
    )
    section = _reader(sheet, "section")
    people = []
    for line in sheet.rows:
        own = details(line)
        usual = {
            "name": name(line) * ("name" not in own) or f"{first(line)} {last(line)}".strip(),
            "email": email(line),
            "group": group(line),
            "section": section(line) if has_groups(sheet) else "",  # it matters only to tell groups apart
        }
        values: dict[str, Any] = usual | {key: value for key, value in own.items() if value or key == "id"}
        values["other_id"] = _whole(values.get("other_id", ""))
        people.append((line, Student(**values, enrolled=True)))
    return people


def _reader(sheet: Sheet, *names: str) -> Callable[[Line], str]:
    column = sheet.column(*names)
    return lambda line: _tidy(line[column])


def _modified_columns(header: Line) -> list[int]:
    """In any language, the two whose headers differ only in their brackets: the submission's, then the grade's."""
    starts = [cell.partition("(")[0] if "(" in cell else str(index) for index, cell in enumerate(header.cells)]
    return [index for index, start in enumerate(starts) if starts.count(start) == 2]


def _names_follow(sheet: Sheet) -> bool:
    """A blind worksheet has the status where others have the name, and then no email address either."""
    return any("@" in cell for line in sheet.rows for cell in line.cells[:5])


def _whole(number: str) -> str:
    """A column of ids may have gaps, and data tools then save 101 as 101.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", number)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"[\u200b\ufeff\0]", "", cell).replace("\xa0", " ")).strip()
