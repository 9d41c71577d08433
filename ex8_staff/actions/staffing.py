"""Staff accounts: who has one, and what they may do. Each change is noted in the history, and none can be undone."""

import secrets
from dataclasses import replace

import sqlalchemy as sql

from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8_staff.actions.performing import Author
from ex8_staff.actions.renewing import Renewal, fingerprint
from ex8_staff.gradebook.term import Term
from ex8_staff.marks.rows import Row
from ex8_staff.model.actions import Change
from ex8_staff.store import accounts, history
from ex8_staff.store.accounts import FIRST_ACCOUNT, PASSWORD_FILE, Account, Rights
from ex8_staff.store.course import Course, put_setting
from ex8_staff.store.tables import actions
from ex8_staff.textfiles import write_privately

KIND = "account"
MAX_NAME = 60
AWAITS_FIRST_ACCOUNT = "awaits_first_account"  # a setting: others were made before the course was first served
_CHANGES_SO_FAR = sql.select(sql.func.count()).select_from(actions).filter_by(kind=KIND)


def account_name(typed: str) -> str:
    """As it is stored. Brackets are kept for teachers who come from the LMS."""
    name = typed.strip().lower()
    if not name or len(name) > MAX_NAME or not name.isprintable() or "(" in name:
        raise Ex8Error(f"An account's name is plain text of up to {MAX_NAME} characters, with no brackets.")
    return name


def in_words(rights: Rights) -> str:
    """Such as "an assistant for A and B"."""
    if not rights.is_assistant:
        return "an instructor"
    return f"an assistant for {listed(rights.sections) or 'all sections'}"


def rows_of_the_term(term: Term) -> list[Row]:
    """Each student's row in each assignment. Sections are read from these."""
    rows = []
    for book in term.books():
        its_rows, _ = book.everyone()
        rows += its_rows
    return rows


def known_sections(rows: list[Row]) -> list[str]:
    """Those of the roster, and those that work was uploaded with."""
    spellings: dict[str, str] = {}
    for row in rows:
        for name in row.sections:
            spellings.setdefault(name.casefold(), name)
    return sorted(spellings.values(), key=str.casefold)


def students_in(rows: list[Row], section: str) -> set[str]:
    """Those whom an assistant for that section sees."""
    return {row.student.id for row in rows if row.is_surely_in(section)}


def cells_left_out(rows: list[Row], rights: Rights) -> list[str]:
    """The roster's cells that may list one of an assistant's sections, and whose students are hidden from them."""
    cells = set()
    for row in rows:
        may_be_theirs = any(row.is_in(section) for section in rights.sections)
        if may_be_theirs and not any(row.is_surely_in(section) for section in rights.sections):
            cells.add(row.student.section)
    return sorted(cells)


def assistants_rights(term: Term, typed_sections: list[str]) -> Rights:
    """With no sections, they have all. One that no student is in is refused, since it is likely a slip."""
    rows = rows_of_the_term(term)
    known = known_sections(rows)
    spellings = {name.casefold(): name for name in known}
    sections = {}
    for typed in typed_sections:
        section = typed.strip()
        if not section or not students_in(rows, section):
            raise Ex8Error(_no_such_section(section, known))
        sections[section.casefold()] = spellings.get(section.casefold(), section)
    return Rights(is_assistant=True, sections=tuple(sorted(sections.values())))


def password_fingerprint(course: Course, name: str) -> str:
    """For the page that asks before a password is made."""
    with course.writing() as connection:
        return _fingerprint(connection, accounts.accounts_within(connection).get(name))


def give_password(
    term: Term, name: str, by: Author, rights: Rights | None = None, renewal: Renewal | None = None
) -> str:
    """Returns the account's new password. Its other sign-ins end.

    An account that exists keeps its rights. One that does not is made, with `rights` or else as an instructor's.
    """
    password = renewal.secret_for(f"account {name}") if renewal else secrets.token_hex(16)
    password_hash = accounts.hash_password(password)
    with term.course.writing(exclusive=True) as connection:
        staff = accounts.accounts_within(connection)
        before = staff.get(name)
        if renewal:
            if before and before.has_password(password):
                return password
            renewal.require_current(_fingerprint(connection, before))
        if before:
            account = replace(before, password_hash=password_hash)
            _note(connection, f"{name} has a new password.", by)
        else:
            account = Account(name, password_hash, rights or Rights())
            _require_fitting_name(account)
            _note(connection, f"{name} has an account, as {in_words(account.rights)}.", by)
        accounts.put_account(connection, account)
        accounts.end_sign_ins(connection, "staff", [name], apart_from=renewal.sign_in if renewal else "")
        if name == FIRST_ACCOUNT or not staff:
            put_setting(connection, AWAITS_FIRST_ACCOUNT, name != FIRST_ACCOUNT)
    _forget_password_file(term.course, name)
    return password


def set_rights(term: Term, name: str, rights: Rights, by: Author) -> str:
    """They hold from the account's next request, and its password stays. Returns what to tell the author."""
    with term.course.writing(exclusive=True) as connection:
        staff = accounts.accounts_within(connection)
        before = account_called(staff, name)
        if before.rights == rights:
            return f"{name} is {in_words(rights)} already."
        account = replace(before, rights=rights)
        _require_fitting_name(account)
        _require_another_instructor(staff, before)
        accounts.put_account(connection, account)
        said = f"{name} is now {in_words(rights)}, and was {in_words(before.rights)}."
        _note(connection, said, by)
    return said


def check_new_role(name: str, before: Rights, rights: Rights, was: str, by: Author) -> None:
    """For a page's form. `was` is the role that the page showed, so that an old page cannot give rights back."""
    if name == by.name:
        raise Ex8Error("Ask a colleague to change your own role.")
    if was and rights != before and was != in_words(before):
        raise Ex8Error(f"The role of {name} has changed since you opened that page. Nothing was saved: open it again.")


def set_lms_rights(term: Term, name: str, rights: Rights, was: str, by: Author) -> str:
    """As set_rights(), for someone who comes from the LMS and has no account. `was` is as in check_new_role()."""
    before = accounts.read_lms_staff(term.course).get(name)
    if not before:
        raise Ex8Error(f"Nobody called {name!r} has come from the LMS.")
    check_new_role(name, before, rights, was, by)
    if before == rights:
        return f"{name} is {in_words(rights)} already."
    accounts.put_lms_rights(term.course, name, rights, is_chosen_here=True)
    said = f"{name} is now {in_words(rights)}, and was {in_words(before)}."
    with term.course.writing(exclusive=True) as connection:
        _note(connection, said, by)
    return said


def close_account(term: Term, name: str, by: Author) -> str:
    """Its decisions stay. Returns what to tell the author."""
    said = f"{name} can no longer sign in."
    with term.course.writing(exclusive=True) as connection:
        staff = accounts.accounts_within(connection)
        _require_another_instructor(staff, account_called(staff, name))
        accounts.delete_account(connection, name)
        _note(connection, said, by)
    _forget_password_file(term.course, name)
    return said


def ensure_first_account(term: Term, by: Author, renew: bool) -> None:
    """Make the account `instructor` when a course is first served, and save its password. Once closed, it stays so."""
    course = term.course
    if renew or course.get(AWAITS_FIRST_ACCOUNT) or not accounts.read_accounts(course):
        password = give_password(term, FIRST_ACCOUNT, by)
        write_privately(course.folder / PASSWORD_FILE, f"{password}\n".encode())


def account_called(staff: dict[str, Account], name: str) -> Account:
    """With a clear error if there is none."""
    if name not in staff:
        raise Ex8Error(f"There is no account {name!r}.")
    return staff[name]


def _no_such_section(section: str, known: list[str]) -> str:
    said = f"No student is in a section called {clipped(section, 100)!r}."
    if not known:
        return f"{said} Sections come from a roster's column called section."
    return f"{said} The course has {clipped(listed(map(repr, known)), 500)}."


def _fingerprint(connection: sql.Connection, account: Account | None) -> str:
    """An account that is closed and made again must not get its earlier password back."""
    if account:
        return fingerprint(account.password_hash)
    return fingerprint(f"none after {connection.scalar(_CHANGES_SO_FAR)} changes")


def _require_fitting_name(account: Account) -> None:
    if account.name == FIRST_ACCOUNT and account.rights.is_assistant:
        raise Ex8Error(f"The account called {FIRST_ACCOUNT} cannot be an assistant's.")


def _require_another_instructor(staff: dict[str, Account], leaving: Account) -> None:
    instructors = [account for account in staff.values() if not account.rights.is_assistant]
    if instructors == [leaving]:
        raise Ex8Error(f"{leaving.name} is the course's only instructor. Add another first.")


def _note(connection: sql.Connection, summary: str, by: Author) -> None:
    history.record(connection, Change(KIND, summary, can_be_undone=False), by.name, marks_changed=0)


def _forget_password_file(course: Course, name: str) -> None:
    if name == FIRST_ACCOUNT:
        (course.folder / PASSWORD_FILE).unlink(missing_ok=True)
