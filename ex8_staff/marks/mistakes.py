"""What a wrong part earns for its mistake.

Work has a mistake if it is wrong in just that way in each of the mistake's parts. So work with a second slip, in other
parts of the same function, has two: the mistake that others made alone, and one that is the two together. In each
part the fullest mistake that staff have spoken of decides. If there is none, the exercise's definition does.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from ex8.english import named_parts, number
from ex8_staff.marks.hand_ins import Credit, Doubt, HandIn
from ex8_staff.model.records import Decision, ResultSummary

Fingerprints = dict[int, str]  # of one mistake, by part
OUT_FOR_WORK_THAT_LEFT = (
    "They were taken out of mistake {} for work that is no longer theirs, and other work of theirs has it too. "
    "Put them back under Mistakes, or accept the row."
)


def name_of(mistake: str) -> str:
    """What decisions about the mistake with this id are filed under."""
    return f"mistake {mistake}"


def mistakes_in(result: ResultSummary) -> dict[str, Fingerprints]:
    """By id. There is at most one for each function."""
    mistakes: dict[str, Fingerprints] = defaultdict(dict)
    for part, wrong in sorted(result.wrong_parts.items()):
        mistakes[wrong.mistake][part] = wrong.fingerprint
    return mistakes


def has_mistake(result: ResultSummary, fingerprints: Fingerprints) -> bool:
    """Alone, or beside another slip. A part that has since lost its points, and is no longer judged, is passed over."""
    judged = [part for part in fingerprints if part in result.statuses]
    for part in judged:
        if part not in result.wrong_parts or result.wrong_parts[part].fingerprint != fingerprints[part]:
            return False
    return bool(judged)


def fingerprints_in(decision: Decision) -> Fingerprints:
    """Of the mistake that it is about. JSON has the parts as text."""
    return {int(part): fingerprint for part, fingerprint in decision.value["fingerprints"].items()}


def taken_out_of(decisions: list[Decision]) -> dict[str, Decision]:
    """By mistake: the one of these decisions that keeps work out of it, if the newest does."""
    latest = {decision.value["mistake"]: decision for decision in decisions if decision.kind == "take out"}
    return {mistake: decision for mistake, decision in latest.items() if decision.value["is_out"]}


def notes_on_credit(hand_in: HandIn, worth: dict[int, float]) -> list[str]:
    """What a student reads about the points that these parts get for their mistakes: a sentence for each comment."""
    parts_by_comment = defaultdict(list)
    for part, credit in hand_in.credits.items():
        if part in worth:
            parts_by_comment[credit.comment].append(part)
    notes = []
    for comment, parts in parts_by_comment.items():
        given = sum(hand_in.before_penalty(part, worth[part]) for part in parts)
        in_all = sum(worth[part] for part in parts)
        notes.append(f"{named_parts(parts)}: this mistake earns {number(given)} of {number(in_all)}. {comment}".strip())
    return notes


def decisions_behind(hand_ins: list[HandIn]) -> list[Decision]:
    """Those that give these submissions points for their mistakes, each once."""
    by_id = {}
    for hand_in in hand_ins:
        for credit in hand_in.credits.values():
            if credit.decision:
                by_id[credit.decision.id] = credit.decision
    return list(by_id.values())


class _Precedence(NamedTuple):
    """Why one ruling comes before another, the weightiest reason first."""

    is_about_the_whole_mistake: bool
    parts_covered: int
    takes_them_out: bool
    decision_id: int


@dataclass(frozen=True)
class _Ruling:
    """What staff have said of one part of one mistake: its points, or that a student does not get them."""

    decision: Decision
    fingerprints: Fingerprints

    def applies_to(self, result: ResultSummary, part: int) -> bool:
        return part in self.fingerprints and has_mistake(result, self.fingerprints)

    def precedence(self, mistake: str) -> _Precedence:
        """For work whose wrong parts together have that id."""
        is_the_whole = self.decision.value["mistake"] == mistake
        return _Precedence(is_the_whole, len(self.fingerprints), self.decision.kind == "take out", self.decision.id)


class MarkedMistakes:
    """The points that staff have given to mistakes, as they stand."""

    def __init__(self, decisions: list[Decision]) -> None:
        self.given: dict[str, dict[int, Decision]] = {}  # by the mistake's id, and then by part
        for decision in decisions:
            if decision.kind != "mistake" or not isinstance(decision.part, int):
                continue
            by_part = self.given.setdefault(decision.name.removeprefix(name_of("")), {})
            if decision.value is None:
                by_part.pop(decision.part, None)
            else:
                by_part[decision.part] = decision

        self._rulings: dict[str, list[_Ruling]] = defaultdict(list)  # by the fingerprint of the part that each is for
        for by_part in self.given.values():
            for part, decision in by_part.items():
                fingerprints = fingerprints_in(decision)
                self._rulings[fingerprints[part]].append(_Ruling(decision, fingerprints))

    def bearing_on(self, results: Iterable[list[ResultSummary]]) -> list[Decision]:
        """The decisions that could give any of these results points. While they are the same, so are those points."""
        if not self._rulings:
            return []
        decisions = []
        for result in chain.from_iterable(results):
            for wrong in result.wrong_parts.values():
                decisions += [ruling.decision for ruling in self._rulings.get(wrong.fingerprint, [])]
        return decisions

    def credited(self, hand_in: HandIn, decisions: list[Decision]) -> HandIn:
        """With what its mistakes earn. The decisions are those about it and its student, which may take it out."""
        if not any(result.wrong_parts for result in hand_in.results):
            return hand_in
        taken_out = taken_out_of(decisions)
        *older, newest = hand_in.results
        credits_before = {}
        for result in older:
            for part, credit in self._credits(result, taken_out).items():
                if credit.decision and not self._deciding(newest, part, taken_out):
                    credits_before[part] = credit
        credits = self._credits(newest, taken_out)
        return replace(hand_in, credits=credits, credits_before=credits_before, taken_out=taken_out)

    def about_work_that_left(self, hand_ins: list[HandIn]) -> list[Doubt]:
        """A student may be losing points for a mistake on account of work that proved to be someone else's."""
        theirs = {hand_in.submission.id for hand_in in hand_ins}
        doubts = []
        for hand_in in hand_ins:
            for mistake, decision in hand_in.taken_out.items():
                if not theirs.isdisjoint(decision.seen):
                    continue
                if not has_mistake(hand_in.results[-1], fingerprints_in(decision)):
                    continue
                for part in self.given.get(mistake, {}):
                    if not any(other.status(part) == "passed" for other in hand_ins):
                        doubts.append(Doubt(OUT_FOR_WORK_THAT_LEFT.format(mistake), f"out:{decision.id}", part))
        return doubts

    def _credits(self, result: ResultSummary, taken_out: dict[str, Decision]) -> dict[int, Credit]:
        credits = {}
        for part, wrong in result.wrong_parts.items():
            decision = self._deciding(result, part, taken_out)
            if decision and decision.kind == "mistake":
                credits[part] = Credit(decision=decision)
            elif wrong.share and not decision:
                credits[part] = Credit(share=wrong.share)
        return credits

    def _deciding(self, result: ResultSummary, part: int, taken_out: dict[str, Decision]) -> Decision | None:
        wrong = result.wrong_parts.get(part)
        if not wrong:
            return None
        if wrong.root in taken_out:
            return taken_out[wrong.root]
        rulings = list(self._rulings.get(wrong.fingerprint, []))
        for decision in taken_out.values():
            rulings.append(_Ruling(decision, fingerprints_in(decision)))
        fitting = [ruling for ruling in rulings if ruling.applies_to(result, part)]
        if not fitting:
            return None
        return max(fitting, key=lambda ruling: ruling.precedence(wrong.mistake)).decision
