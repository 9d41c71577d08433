"""The errand of looking for the lines that hold a mistake, which runs the student's code again."""

import msgspec

from ex8.judging.keyfile import from_text
from ex8.lines.search import Clues, find_lines
from ex8.lines.source import Excerpt
from ex8_staff.running.messages import Errand, Piece


class Search(Errand[Clues]):
    code: list[Piece]
    name: str  # of the function
    parts: list[int]
    key: str  # the handout's key, which is no secret, and never the one that marks. This task comes first.

    def carry_out(self) -> Clues:
        keys = list(from_text(self.key).keys.values())
        excerpts = []
        for piece in self.code:
            place, _, first_line = piece.place.partition(", line ")
            excerpts.append(Excerpt(place, int(first_line or 1), piece.text))
        return find_lines(excerpts, self.name, keys[0], self.parts, {}, keys)

    def read(self, found: msgspec.Raw) -> Clues:
        return msgspec.json.decode(found, type=Clues)
