"""The edits to try, in rounds from the likeliest slips to the least likely. They know no exercise.

To look for a new kind of slip, write a function that yields the variants of one node, and give it a place in `rounds`.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from itertools import chain
from typing import Any

from ex8.judging.key import Key
from ex8.lines.budget import is_counting
from ex8.lines.conditions import Conditions
from ex8.lines.editable import Home
from ex8.lines.edits import Change, Edit, Slot, Variant, attributes_in, shown, slots
from ex8.lines.gaps import (
    not_advanced,
    not_averaged,
    not_flushed,
    not_handed_back,
    not_kept,
    not_kept_in_step,
    not_repeated,
    not_restarted,
    not_stored,
    not_written_back,
)
from ex8.lines.kinds import Kinds
from ex8.lines.libraries import RARELY_LEFT_OUT, other_options
from ex8.lines.omissions import (
    incomplete,
    lacks_a_bound,
    lacks_a_factor,
    lacks_a_first_item,
    lacks_a_look_up,
    lacks_a_step,
    lacks_a_term,
    lacks_a_wrap,
    lacks_an_argument,
    lacks_an_index,
    lacks_an_inner_factor,
    lacks_its_brackets,
    lacks_its_class,
    lacks_its_columns,
    lacks_the_unread,
)
from ex8.lines.pitfalls import found_by_value, misapplied
from ex8.lines.repeats import also_repeated
from ex8.lines.slips import AROUND, fixed, miscounted, misremembered, mistaken_for, mistyped, renamed
from ex8.lines.sorting import tied
from ex8.lines.source import Excerpt
from ex8.lines.statements import misjudged, misnamed, misused
from ex8.lines.structure import crossed, moved, resets, swapped
from ex8.lines.surplus import surplus
from ex8.lines.updates import not_left, not_mirrored, not_taken_back, too_soon
from ex8.lines.vocabulary import headings_of, never_written, numbers_for, texts_for

LIKELY_ROUNDS = 4  # the first few, whose edits are also tried in pairs
PLAUSIBLE_ROUNDS = 11  # the edits after these are so many that one may work by chance
MAX_QUOTED = 30  # characters of the expression round a number


def rounds(
    function: ast.FunctionDef, home: Home, key: Key, kinds: Kinds, conditions: Conditions, region: Container[int]
) -> list[Iterator[Edit]]:
    """The edits of one function, round by round. A round's edits are made only if the search gets that far.

    The likelier kinds are tried everywhere, and the rest first or only in the statements that start in the region.
    """
    everywhere = _editable_slots(function, home.excerpt, key)
    starts = statement_starts(function)
    nearby = [slot for slot in everywhere if starts[slot.get().lineno] in region]
    elsewhere = [slot for slot in everywhere if slot not in nearby]
    nearby_first = nearby + elsewhere
    values = list(filter(_holds_a_value, everywhere))
    values_nearby = list(filter(_holds_a_value, nearby))
    names = kinds.names
    counters = _loop_counters(function)
    attributes = attributes_in(home.definition)
    texts = texts_for(home.definition, key)
    numbers = numbers_for(home.excerpt)

    return [
        chain(
            also_repeated(_edits(everywhere, misused, names), ast.Expr),
            also_repeated(_edits(nearby_first, other_options, texts), ast.AST),
            also_repeated(_edits(nearby_first, fixed, kinds, kinds.unread), ast.AST),
            also_repeated(_edits(everywhere, misapplied, kinds, texts), ast.Call),
            found_by_value(function),
            moved(function),
            resets(function),
            also_repeated(_edits(nearby_first, mistyped), ast.AST),
            _edits(everywhere, misjudged),
            also_repeated(_edits(values, lacks_its_brackets, kinds), ast.AST),
            also_repeated(_edits(everywhere, lacks_its_class, home.definition), ast.AST),
        ),
        chain(
            also_repeated(_edits(nearby, renamed, kinds, True), ast.Name),
            also_repeated(_edits(nearby_first, misnamed, attributes, texts), ast.AST),
            _edits(nearby, mistaken_for, _entries_read(everywhere)),
            _edits(nearby, lacks_the_unread, counters, kinds),
            _edits(everywhere, tied),
            _edits(everywhere, miscounted, kinds),
            _edits(everywhere, misremembered, numbers),
            crossed(function),
            not_restarted(function, home.definition),
            not_advanced(function, names),
            not_left(function),
            not_mirrored(function),
            too_soon(function),
            not_taken_back(function),
        ),
        chain(also_repeated(_edits(nearby, surplus), ast.Call, ast.Tuple), not_kept(function, attributes)),
        also_repeated(_edits(values_nearby, incomplete, kinds), ast.Call, ast.BinOp, ast.Subscript),
        chain(
            not_averaged(function, kinds),
            also_repeated(_edits(elsewhere, renamed, kinds, True), ast.Name),
            also_repeated(_edits(nearby, lacks_a_factor, kinds), ast.AST),
            _edits(nearby, lacks_a_bound, kinds, numbers),
            _edits(everywhere, lacks_its_columns, headings_of(key)),
            not_written_back(function, kinds),
            not_kept_in_step(function, home.definition),
            also_repeated(_edits(everywhere, lacks_a_first_item, kinds), ast.AST),
            not_handed_back(function, kinds, never_written(home.definition, key)),
            _edits(everywhere, lacks_a_look_up, kinds),
            _edits(nearby_first, fixed, kinds, names),
        ),
        chain(
            _edits(nearby_first, lacks_an_index, counters, kinds),
            _edits(nearby, lacks_an_argument, kinds),
            _edits(nearby_first, renamed, kinds, False),
        ),
        _edits(nearby, lacks_a_term, kinds),
        chain(swapped(function), not_flushed(function), not_repeated(function)),
        chain(_edits(elsewhere, surplus), _edits(list(filter(_holds_a_value, elsewhere)), incomplete, kinds)),
        conditions.lacking_a_test(),
        chain(not_stored(function, kinds), _edits(everywhere, lacks_a_wrap, kinds, numbers)),
        _edits(values_nearby, lacks_a_step, kinds, RARELY_LEFT_OUT),
        also_repeated(_edits(values_nearby, lacks_an_inner_factor, kinds), ast.Name),
    ]


def statement_starts(function: ast.FunctionDef) -> dict[int, int]:
    """For each line, the first line of the statement that it is in."""
    starts: dict[int, int] = defaultdict(int)
    for node in ast.walk(function):  # which comes to inner statements last
        if isinstance(node, ast.stmt):
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                starts[line] = node.lineno
    return starts


def _editable_slots(function: ast.FunctionDef, excerpt: Excerpt, key: Key) -> list[Slot]:
    """All that the student wrote. What the stub's lines compute is left alone."""
    editable = []
    for slot in slots(function):
        node = slot.get()
        if not key.is_given(excerpt.line(node.lineno)) and not is_counting(node):
            editable.append(slot)
    return editable


def _holds_a_value(slot: Slot) -> bool:
    """As against the function that a call names."""
    return slot.field != "func"


def _loop_counters(function: ast.FunctionDef) -> list[str]:
    counters = set()
    for node in ast.walk(function):
        if isinstance(node, (ast.For, ast.comprehension)) and isinstance(node.target, ast.Name):
            counters.add(node.target.id)
    return sorted(counters)


def _entries_read(places: list[Slot]) -> dict[str, ast.Subscript]:
    """Such as `X[i, j]`, by their text."""
    entries = {}
    for slot in places:
        node = slot.get()
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            entries[ast.unparse(node)] = node
    return entries


def _edits(places: list[Slot], variants_of: Callable[..., Iterator[Variant]], *arguments: Any) -> Iterator[Edit]:
    """An edit for each of `variants_of(node, *arguments)`, at each place."""
    for slot in places:
        node = slot.get()
        for variant in variants_of(node, *arguments):
            remark = variant.remark
            if isinstance(node, ast.Constant) and AROUND in remark:
                remark = remark.replace(AROUND, _around(slot))
            yield Edit((_line_of(node),), remark, [Change(slot, variant.node)])


def _line_of(node: Any) -> int:
    """In a chain of calls that runs over several lines, each is on the line of its method's name."""
    match node:
        case ast.Call(func=ast.Attribute(end_lineno=int(line))):
            return line
    return node.lineno


def _around(slot: Slot) -> str:
    """A bare number says little, so it is named with the expression that it stands in, if that is short."""
    if not isinstance(slot.parent, (ast.expr, ast.keyword)):
        return ""
    text = shown(slot.parent)
    if len(text) > MAX_QUOTED or "_each" in text:  # `_each` counts a loop's turns, and the student did not write it
        return ""
    return f" in {text}"
