"""Finds the lines for some failed parts: it traces the values, and then tries edits where they go wrong."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from ex8.calling.attempt import quietly
from ex8.calling.timelimit import TimeUp, call_within
from ex8.english import listed
from ex8.judging.key import Key
from ex8.judging.stubs import is_begun, is_untouched
from ex8.judging.verdict import MAX_LINES, Line
from ex8.lines.budget import OutOfSteps
from ex8.lines.callees import Callees, callees
from ex8.lines.classes import plain_faults
from ex8.lines.dependence import Dependence, arguments_never_read, dependence, lines_using
from ex8.lines.editable import EditableCopy
from ex8.lines.goals import Goal, is_hard_to_hit
from ex8.lines.mending import EditSearch
from ex8.lines.recording import USAGE, Recording
from ex8.lines.screening import Screening
from ex8.lines.source import Excerpt
from ex8.lines.tracing import Place, Trace, Tracer
from ex8.parts import Part

MAX_CHARACTERS = 20_000
STAGE_SECONDS = 2  # of CPU time, for what steps cannot count
ON_ONE_LINE = "The result goes wrong on this line."
ON_SEVERAL = "The result goes wrong somewhere in these lines."
NOT_FINITE = "NaN or infinity first appears on this line."
WRITES = "This line writes into what the caller passed in."
ALIAS = "This does not copy all of the caller's object, so writing into one changes the other."

T = TypeVar("T")


@dataclass
class Clue:
    """What the search can tell about one failed part."""

    lines: list[Line] = field(default_factory=list)
    cause: str = ""  # for a finding that has only said where the result is off
    where: str = ""  # the result that the cause is about
    is_inherited: bool = False  # the cause is another function's failure, and nothing more is to be said
    skips_an_argument: bool = False  # as a stub does, even one from another version of the handout


Clues = dict[int, Clue]  # by part
Shelter = Callable[[Callable[[], Clues]], Clues | None]


def find_lines(
    excerpts: list[Excerpt],
    name: str,
    key: Key,
    parts: list[int],
    names: dict[str, Any],
    all_keys: list[Key],
    shelter: Shelter = lambda search: search(),
) -> Clues:
    """A clue for each of these parts of the function or class `name`. `names` are the notebook's variables.

    A part has no lines if the search is not sure, or goes wrong. The dict is empty if there is no work to search.
    `shelter` runs the edits, for a process that must outlive a crash. If it gives nothing, the code is only traced.
    """
    texts = [excerpt.text for excerpt in excerpts]
    if sum(map(len, texts)) > MAX_CHARACTERS:
        return {}
    if is_untouched(texts, name, key.stub) or not is_begun(texts, key.stub):
        return {}
    with quietly():
        search = _Search(excerpts, name, key, [part for part in key.task.parts if part.number in parts])
        return search.clues(names, all_keys, shelter)


def _tried(stage: Callable[[], T]) -> T | None:
    """Any stage may fail on some student's code, and what the others find still stands."""
    with suppress(Exception, TimeUp, OutOfSteps):
        return call_within(STAGE_SECONDS, stage)
    return None


class _Search:
    def __init__(self, excerpts: list[Excerpt], name: str, key: Key, parts: list[Part]) -> None:
        self._excerpts = excerpts
        self._name = name
        self._key = key
        self._parts = parts
        self._clues = {part.number: Clue() for part in parts}
        self._traces: dict[Goal, Trace] = {}
        self._mended: set[Goal] = set()
        self._others = Callees()
        self._right_already: set[str] = set()  # functions that are neither watched nor edited

    def clues(self, names: dict[str, Any], all_keys: list[Key], shelter: Shelter) -> Clues:
        code = _tried(partial(EditableCopy, self._excerpts, self._key))
        if not code:
            return self._clues
        self._others = _tried(partial(callees, code, self._key, all_keys)) or Callees()
        if self._others.failing:
            cause = _inherited(self._name, self._others.failing)
            return dict.fromkeys(self._clues, Clue(cause=cause, is_inherited=True))
        for clue in self._clues.values():
            clue.skips_an_argument = bool(arguments_never_read(code, self._name, with_optional=False))
        self._right_already = self._others.passing | set(self._key.given_names)
        code.leave_alone(self._right_already)

        screening = _tried(partial(Screening, code, self._name, self._key, self._parts))
        if not screening:  # the code does more than compute
            return self._by_tracing(code, names)
        plain = _tried(partial(plain_faults, code))
        if plain:
            return dict.fromkeys(self._clues, Clue(plain))
        clues = shelter(partial(self._by_editing, code, screening))
        return clues or self._by_tracing(code, code.names)

    def _by_tracing(self, code: EditableCopy, names: dict[str, Any]) -> Clues:
        _tried(partial(self._trace, names, may_repeat=False))
        for part in self._parts:
            self._fall_back_on_traces(part, code, None)
        return self._clues

    def _by_editing(self, code: EditableCopy, screening: Screening) -> Clues:
        self._trace_and_mend(code, screening)
        for part in self._parts:
            found = _tried(partial(dependence, code, self._name, self._key, part))
            if found:
                self._clues[part.number].cause = found.cause
                self._clues[part.number].where = found.output
            self._fall_back_on_traces(part, code, found)
        return self._clues

    def _trace(self, names: dict[str, Any], may_repeat: bool) -> None:
        excerpts = list(self._excerpts)
        if self._key.task.usage:
            excerpts.append(Excerpt(USAGE, 1, self._key.task.usage.source))
        recording = Recording(excerpts, names, unwatched=self._right_already)
        tracer = Tracer(recording, self._name, self._key, may_repeat)
        for part in self._parts:
            self._traces |= tracer.traces(part)
            if tracer.writer:
                self._add(part, [tracer.writer.excerpt.quoted(tracer.writer.line, WRITES)])
            if tracer.alias:
                self._add(part, [tracer.alias.excerpt.quoted(tracer.alias.line, ALIAS)])

    def _trace_and_mend(self, code: EditableCopy, screening: Screening) -> None:
        """Tracing guides the edits. Through a long loop it is slow and says little, so there it comes last."""
        has_a_long_loop = code.counter.met_a_long_loop
        if not has_a_long_loop:
            _tried(partial(self._trace, code.names, may_repeat=True))
        with suppress(Exception, TimeUp, OutOfSteps):
            for mended in EditSearch(code, screening, self._key, self._traces).run():
                self._mended.add(mended.goal)
                self._add(mended.goal.part, mended.lines)
        if has_a_long_loop and (screening.open or not self._mended):
            _tried(partial(self._trace, code.names, may_repeat=False))

    def _fall_back_on_traces(self, part: Part, code: EditableCopy, found: Dependence | None) -> None:
        """For the goals that no edit meets."""
        if self._others.fails_earlier:
            return
        for goal, trace in self._traces.items():
            if goal.part != part or goal in self._mended:
                continue
            if trace.not_finite:
                place = trace.not_finite
                self._add(part, [place.excerpt.statement_at(place.line, NOT_FINITE, goal.table)])
                continue
            suspects = self._suspects_in(trace, goal)
            if found and found.is_ignored and trace.unfinished and not trace.suspects:
                suspects = [trace.unfinished]
            if found and not found.is_ignored and len(suspects) != 1:
                using_it = lines_using(code, found.argument)
                suspects = [place for place in suspects or trace.region if place in using_it] or suspects
            if len(suspects) <= MAX_LINES and not self._shows_one_of(part, trace.region):
                remark = ON_ONE_LINE if len(suspects) == 1 else ON_SEVERAL
                self._add(part, [place.excerpt.statement_at(place.line, remark, goal.table) for place in suspects])

    def _suspects_in(self, trace: Trace, goal: Goal) -> list[Place]:
        """Labels and counts match the solution's by chance, above all in an object that is used many times."""
        can_be_trusted = is_hard_to_hit(self._key, goal) or (trace.is_bounded and not self._key.task.usage)
        if can_be_trusted and trace.suspects:
            return trace.suspects
        if trace.is_bounded:
            return trace.region
        return []

    def _shows_one_of(self, part: Part, places: list[Place]) -> bool:
        lines = [line for line in self._clues[part.number].lines if line.remark not in (WRITES, ALIAS)]
        return any(_is_among(place.excerpt.quoted(place.line, ""), lines) for place in places)

    def _add(self, part: Part, lines: list[Line]) -> None:
        """Each line once. The likelier kinds of slip are looked for first, so their lines come first."""
        clue = self._clues[part.number]
        merged = clue.lines + [line for line in lines if not _is_among(line, clue.lines)]
        if len(merged) <= MAX_LINES:  # more would be a guess
            clue.lines = merged


def _is_among(line: Line, others: list[Line]) -> bool:
    return any(line.place == other.place and line.number == other.number for other in others)


def _inherited(name: str, failing: list[Part]) -> str:
    others = listed(f"`{part.function}`, which fails part {part.number}" for part in failing)
    return f"`{name}` calls {others}."
