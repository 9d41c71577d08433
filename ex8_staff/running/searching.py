"""The errand of looking for the lines that hold a mistake, which runs the student's code again."""

import msgspec

from ex8.judging.keyfile import from_text
from ex8.judging.verdict import Line
from ex8.lines.search import find_lines
from ex8.lines.source import Excerpt
from ex8_staff.running.messages import Errand, Piece

LinesByPart = dict[int, list[Line]]


class Search(Errand[LinesByPart]):
    code: list[Piece]
    name: str  # of the function
    parts: list[int]
    key: str  # the handout's key, which is no secret, and never the one that marks

    def carry_out(self) -> LinesByPart:
        [key] = from_text(self.key).keys.values()
        excerpts = []
        for piece in self.code:
            place, _, first_line = piece.place.partition(", line ")
            excerpts.append(Excerpt(place, int(first_line or 1), piece.text))
        return find_lines(excerpts, self.name, key, self.parts, {})

    def read(self, found: msgspec.Raw) -> LinesByPart:
        return msgspec.json.decode(found, type=LinesByPart)
