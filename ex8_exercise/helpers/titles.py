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
    """The films of a data set, by title."""

    def __init__(self, titles: list[str]) -> None:
        self.titles = np.array(titles)
        self._titles_by_spelling: dict[str, list[str]] = defaultdict(list)
        for title in dict.fromkeys(titles):  # a film may be listed twice
            for spelling in _spellings(title):
                self._titles_by_spelling[spelling].append(title)

    def find(self, typed: str) -> int:
        """The film's row in Y. Case, accents, punctuation and "The" do not matter, and the year is optional."""
        wanted = _plain(str(typed))
        found = self._titles_by_spelling.get(wanted, [])
        # A film's whole title beats another film's second name.
        exact = [title for title in found if _plain(title) == wanted]
        if exact:
            found = exact
        if len(found) == 1:
            return int(np.flatnonzero(self.titles == found[0])[0])
        if found:
            raise Ex8Error(f"{typed!r} could be more than one film. Add the year:\n  " + "\n  ".join(found))
        nearest = self._nearest(wanted)
        if nearest:
            advice = "The nearest are:\n  " + "\n  ".join(nearest)
        else:
            advice = "Nothing is close; films.titles lists them all."
        raise Ex8Error(f"There is no film called {typed!r} in this data set. {advice}")

    def _nearest(self, wanted: str) -> list[str]:
        """Up to five titles: those that start with the text, those that hold it, then those that are spelt like it."""
        near = [spelling for spelling in self._titles_by_spelling if wanted and wanted in spelling]
        near.sort(key=lambda spelling: (not spelling.startswith(wanted), len(spelling)))
        near += difflib.get_close_matches(wanted, self._titles_by_spelling, 10, cutoff=0.55)
        titles = []
        for spelling in near:
            titles += self._titles_by_spelling[spelling]
        return list(dict.fromkeys(titles))[:5]

    def column(self, ratings: dict[str, float]) -> Array:
        """A new user's column of Y: their stars, and 0 elsewhere. A slip is pointed out, and stops nothing."""
        stars = np.zeros(len(self.titles))
        for typed, rating in ratings.items():
            try:
                row = self.find(typed)
            except Ex8Error as problem:
                print(f"Left out. {problem}")
                continue
            if not isinstance(rating, Real) or not 1 <= float(rating) <= 5:
                print(f"Left out. The rating of {typed!r} must be a number from 1 to 5, not {rating!r}.")
            elif stars[row]:
                print(f"Left out. {self.titles[row]} is rated twice, and the first rating stands.")
            else:
                stars[row] = rating
        return stars

    def best(self, scores: Array, skip: Array, count: int = 10) -> list[int]:
        """The rows with the highest scores, less those to skip. A film that is listed twice counts as one."""
        seen = set(self.titles[skip])
        rows = []
        for row in np.argsort(-scores, kind="stable"):
            if self.titles[row] not in seen:
                seen.add(self.titles[row])
                rows.append(int(row))
        return rows[:count]


def _spellings(title: str) -> set[str]:
    """The title, and each other name that it has in brackets, with and without the article and the year."""
    years = YEAR.findall(title)
    year = years[-1] if years else ""
    whole = YEAR.sub("", title).removesuffix("(V)").strip()
    names = {whole}
    for name in re.split(r"[()]", whole):
        names.add(name.strip())
    names.discard("")
    for name in list(names):
        match = ARTICLE_LAST.fullmatch(name)
        if match:
            rest, article = match.groups()
            names.add(rest)
            names.add(f"{article} {rest}")
    spellings = {_plain(title)}
    for name in names:
        spellings.add(_plain(name))
        spellings.add(_plain(f"{name} {year}"))
    return spellings


def _plain(text: str) -> str:
    """Only the letters and digits, in lower case, without accents or an English article."""
    text = unicodedata.normalize("NFKD", text.casefold().strip()).replace("&", " and ")
    text = re.sub(r"^(the|an?) |, (the|an?)\b(?=\s*(\(|\d{4}|$))", "", text)
    return "".join(filter(str.isalnum, text))
