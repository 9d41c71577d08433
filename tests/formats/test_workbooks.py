"""Rosters in .xlsx files."""

import csv
import zipfile

import openpyxl
import pytest

from ex8.errors import Ex8Error
from ex8_staff.formats.lms.canvas import read_gradebook
from ex8_staff.formats.rosters import read_roster_file
from ex8_staff.paths import ROOT
from tests.support import zipped

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "roster.xlsx"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def edit_sheet(path, old, new):
    """For what openpyxl does not write."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in parts[SHEET]
    path.write_bytes(zipped(parts | {SHEET: parts[SHEET].replace(old.encode(), new.encode())}))


def ids(path):
    return [person.id for person in read_roster_file(path).people]


@pytest.mark.parametrize("name", ["roster", "canvas", "moodle", "blackboard", "brightspace"])
def test_it_reads_as_its_csv_does(path, name):
    source = ROOT / f"examples/{name}.csv"
    rows = [["Class list"], []]
    for row in csv.reader(source.read_text(encoding="utf-8-sig").splitlines()):
        rows.append([int(cell) if cell.isdigit() and cell[0] != "0" else cell for cell in row])
    workbook(Notes=[["Spring term"]], Class=rows).save(path)
    assert read_roster_file(path) == read_roster_file(source)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (101, "General", "101"),
        (101.0, "0.00", "101"),
        (123456789012, "General", "123456789012"),
        ("007", "@", "007"),
        (7, "00000", "00007"),
        (123456, "000", "123456"),
        (12345, r"000\-000", "012-345"),
        (42, '"s"0000', "s0042"),
        (1.1, "0.00", "1.10"),
        ('"a", b', "General", '"a", b'),
    ],
)
def test_an_id_is_read_as_it_is_shown(path, value, number_format, shown):
    book = workbook(Class=[["student"], [value]])
    book["Class"]["A2"].number_format = number_format
    book.save(path)
    assert ids(path) == [shown]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([12345678901234567], "line 2: a spreadsheet has rounded the id"),
        (["=1+1"], "line 2: a formula has no saved value"),
        (["a", "#N/A"], "line 2: the student's group is #N/A"),
        ([], "lists no students"),
    ],
)
def test_a_doubtful_cell_is_refused(path, row, message):
    workbook(Class=[["student", "group"], row]).save(path)
    with pytest.raises(Ex8Error, match=message):
        read_roster_file(path)


def test_a_formula_gives_its_saved_value_and_matters_only_where_it_is_read(path):
    workbook(Class=[["student", "group", "total"], ["=1+1", "=Z9", "=2+2"]]).save(path)
    edit_sheet(path, "<f>1+1</f><v></v>", "<f>1+1</f><v>2</v>")
    edit_sheet(path, '<c r="B2">', '<c r="B2" t="str">')
    [person] = read_roster_file(path).people
    assert (person.id, person.group) == ("2", "")


def test_of_two_lists_none_is_guessed_and_a_hidden_one_is_passed_over(path):
    book = workbook(Now=[["student"], ["a"]], Earlier=[["student"], ["b"]])
    book.save(path)
    with pytest.raises(Ex8Error, match="each of the sheets Now and Earlier"):
        read_roster_file(path)
    book["Earlier"].sheet_state = "hidden"
    book.save(path)
    assert ids(path) == ["a"]


def test_a_wrongly_declared_size_loses_nobody(path):
    workbook(Class=[["student"], ["a"], ["b"]]).save(path)
    edit_sheet(path, 'ref="A1:A3"', 'ref="A1:A2"')
    assert ids(path) == ["a", "b"]


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (" " * 21 * 2**20, "limit of 20 MB"),
        ("".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(3, 5000)), "1,500,000 cells"),
        ("<row", "cannot be read as an .xlsx file"),
    ],
    ids=["bomb", "wide", "damaged"],
)
def test_a_vast_or_damaged_file_is_refused(path, added, message):
    workbook(Class=[["student"], ["a"]]).save(path)
    edit_sheet(path, "</sheetData>", f"{added}</sheetData>")
    with pytest.raises(Ex8Error, match=message):
        read_roster_file(path)


def test_a_gradebook_to_fill_in_must_be_csv(path):
    workbook(Class=[["Student", "ID", "Section"]]).save(path)
    with pytest.raises(Ex8Error, match="download it as CSV"):
        read_gradebook(path)
