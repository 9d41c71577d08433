"""Finds films by their titles as people type them."""

import difflib
import re
import unicodedata
from collections import defaultdict
from numbers import Real

import numpy as np

from ex8.errors import Ex8Error
from ex8.parts import Array

ARTICLE_LAST = re.compile(r"(.+), (The|An?|L[aeo]s?|L'|Il|El|D[aei][serte]|Une?|O)", re.IGNORECASE)
YEAR = re.compile(r"\((\d{4})\)")


class Catalogue:
    def __init__(self, titles: list[str]) -> None:
        self.titles = np.array(titles)
        self._spellings: dict[str, dict[str, None]] = defaultdict(dict)
        for title in titles:
            for spelling in _spellings(title):
                self._spellings[spelling][title] = None

    def find(self, typed: str) -> int:
        """The film's row in Y. Case, accents, punctuation and "The" do not matter, and the year is optional."""
        wanted = _plain(str(typed))
        found = list(self._spellings.get(wanted, {}))
        found = [
            title for title in found if _plain(title) == wanted
        ] or found  # another film may have it as a second name
        if len(found) == 1:
            return int(np.flatnonzero(self.titles == found[0])[0])
        if found:
            raise Ex8Error(f"{typed!r} could be more than one film. Add the year:\n  " + "\n  ".join(found))
        near = [spelling for spelling in self._spellings if wanted and wanted in spelling]
        near.sort(key=lambda spelling: (not spelling.startswith(wanted), len(spelling)))
        near += difflib.get_close_matches(wanted, self._spellings, 10, cutoff=0.55)
        offers = list(dict.fromkeys(title for spelling in near for title in self._spellings[spelling]))[:5]
        advice = (
            "The nearest are:\n  " + "\n  ".join(offers) if offers else "Nothing is close; films.titles lists them all."
        )
        raise Ex8Error(f"There is no film called {typed!r} in this data set. {advice}")

    def column(self, ratings: dict[str, float]) -> Array:
        """A new user's column of Y: their stars, and 0 elsewhere."""
        stars, problems = np.zeros(len(self.titles)), []
        for typed, rating in ratings.items():
            try:
                row = self.find(typed)
            except Ex8Error as problem:
                problems.append(str(problem))
                continue
            if not isinstance(rating, Real) or not 1 <= float(rating) <= 5:
                problems.append(f"The rating of {typed!r} must be a number from 1 to 5, not {rating!r}.")
            elif stars[row]:
                problems.append(f"{self.titles[row]} is rated twice.")
            else:
                stars[row] = rating
        if problems:
            raise Ex8Error("\n".join(problems))
        return stars

    def best(self, scores: Array, skip: Array, count: int = 10) -> list[int]:
        """The rows with the highest scores, less those to skip. A film that is listed twice counts as one."""
        seen, rows = set(self.titles[skip]), []
        for row in np.argsort(-scores, kind="stable"):
            if self.titles[row] not in seen:
                seen.add(self.titles[row])
                rows.append(int(row))
        return rows[:count]


def _spellings(title: str) -> set[str]:
    """The title, and each other name that it has in brackets, with and without the article and the year."""
    year = "".join(YEAR.findall(title)[-1:])
    whole = YEAR.sub("", title).removesuffix("(V)").strip()
    names = {whole, *(name.strip() for name in re.split(r"[()]", whole))} - {""}
    for name in list(names):
        if moved := ARTICLE_LAST.fullmatch(name):
            names |= {moved[1], f"{moved[2]} {moved[1]}"}
    return {_plain(title), *(_plain(f"{name} {ending}") for name in names for ending in ("", year))}


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKD", text.casefold().strip()).replace("&", " and ")
    text = re.sub(r"^(the|an?) |, (the|an?)\b(?=\s*(\(|\d{4}|$))", "", text)
    return "".join(filter(str.isalnum, text))
