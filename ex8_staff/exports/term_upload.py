"""Fills a column of an LMS's gradebook for each assignment."""

from pathlib import Path

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8_staff.exports.tally import Assurances, Exported, Tally
from ex8_staff.exports.upload import Upload
from ex8_staff.formats.lms.systems import GRADEBOOK_FORMATS
from ex8_staff.formats.sheets.columns import Heading, Wanted, columns_for_several, headings_in, quoted
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.marks.rows import Row

NO_COLUMN = "No column is clearly for"


def fill_columns(
    books: list[Gradebook], system: str, file: Path, typed: dict[str, str], section: str, assurances: Assurances
) -> Exported:
    """`typed` has the columns that the instructor named, by assignment."""
    rows = {book.assignment.name: _rows_in(book, section) for book in books}
    if section and not any(rows.values()):
        raise Ex8Error(f"The course has no section {section!r}.")
    gradebook_format = GRADEBOOK_FORMATS[system]
    sheet = gradebook_format.read(file)
    headings = headings_in(sheet, gradebook_format.assignment_header)
    columns = columns_for_several(sheet, headings, [_wanted(book, typed) for book in books])

    remarks = _on_those_without_a_column(list(rows), columns, headings)
    upload = Upload(assurances.has_no_late_policy)
    tallies = {}
    for book in books:
        name = book.assignment.name
        if name not in columns:
            continue
        if not any(row.mark.status == "graded" for row in rows[name]):
            remarks.append(f"{name} has no settled mark, so its column is left out.")
            continue
        gradebook = gradebook_format.places(sheet, columns[name].column)
        tallies[name] = upload.fill(gradebook, rows[name], book.policy.full_marks, section)
        remarks.append(f'{name}: {counted(tallies[name].written, "mark")} in column "{columns[name].text}".')
    if not tallies:
        raise Ex8Error(" ".join(["There is no mark to send.", *remarks]))

    remarks += _on_students(tallies)
    written = [tally.written for tally in tallies.values() if tally.written]
    summary = f"{counted(sum(written), 'mark')} in {counted(len(written), 'column')}"
    exported = Exported(f"{system}-upload.csv", upload.to_bytes(), summary, remarks)
    if upload.repeated_cells and not assurances.is_current:
        _split(exported, upload, {columns[name].column: name for name in tallies})
    return exported


def _split(exported: Exported, upload: Upload, names_by_column: dict[int, str]) -> None:
    """In one file, a line with a mark in one column would repeat its other cells, and undo any later change to them."""
    first, *others = upload.split()
    exported.content = first.to_bytes()
    sent = list(first.columns)
    for other in others:
        exported.further_files[f"-{names_by_column[other.columns[0]]}"] = other.to_bytes()
        sent += other.columns
    unchanged = [names_by_column[column] for column in upload.columns if column not in sent]
    if unchanged:
        exported.remarks.append(f"Left out, since your file has all its marks already: {listed(unchanged)}.")
    if others:
        exported.remarks.append(
            f"Upload each of the {len(others) + 1} files. They hold no cell but these marks, so they undo nothing that "
            "has been entered in the LMS since your export. For a single file, say that your export is current."
        )


def _rows_in(book: Gradebook, section: str) -> list[Row]:
    rows, _ = book.everyone()
    if not section:
        return rows
    return [row for row in rows if row.is_in(section)]


def _wanted(book: Gradebook, typed: dict[str, str]) -> Wanted:
    name = book.assignment.name
    exercise = book.policy.folder.exercise
    return Wanted(name, exercise.title, exercise.column, typed.get(name, ""))


def _on_those_without_a_column(names: list[str], columns: dict[str, Heading], headings: list[Heading]) -> list[str]:
    without = [name for name in names if name not in columns]
    if not without:
        return []
    remark = f"{NO_COLUMN} {listed(without)}, whose marks are left out."
    free = [heading for heading in headings if heading not in columns.values()]
    if free:
        remark += f" You can name one of {quoted(free)}."
    return [remark]


def _on_students(tallies: dict[str, Tally]) -> list[str]:
    """Each remark once, after the assignments that it is about."""
    names_by_remark: dict[str, list[str]] = {}
    for name, tally in tallies.items():
        for remark in tally.remarks:
            names_by_remark.setdefault(remark, []).append(name)
    return [f"{listed(names)}: {remark}" for remark, names in names_by_remark.items()]
