"""The doubts that a merge raises: staff may have decided one thing for each of the two rows."""

from collections import defaultdict

from ex8.parts import PartId
from ex8_staff.marks.hand_ins import Doubt
from ex8_staff.model.records import Decision, Student

DISAGREE = {
    "override": "Two rows that were merged had different marks from staff. Mark it again, or accept the later mark.",
    "extension": "Two rows that were merged had different extensions. Give one again, or accept the one given last.",
}


def about_merged_decisions(student: Student, decisions: list[Decision]) -> list[Doubt]:
    """The newest decision holds. But if it is from before the merge, its author did not see the other row's."""
    if not student.merged:
        return []
    merged_at = {former.id: former.merged_at for former in student.merged}
    merged_at[student.id] = 0
    by_subject: dict[tuple[str, PartId | None], list[Decision]] = defaultdict(list)
    for decision in decisions:
        if decision.kind in DISAGREE and decision.name in merged_at:
            by_subject[decision.kind, decision.part].append(decision)

    doubts = []
    for on_one_subject in by_subject.values():
        newest = on_one_subject[-1]
        last_of_each_row = {decision.name: decision for decision in on_one_subject}
        for other in last_of_each_row.values():
            was_unseen = newest.action < max(merged_at[newest.name], merged_at[other.name])
            if was_unseen and other.value and _what_it_gives(other) != _what_it_gives(newest):
                doubts.append(Doubt(DISAGREE[newest.kind], f"merged:{other.id}:{newest.id}", newest.part))
    return doubts


def _what_it_gives(decision: Decision) -> object:
    if decision.kind == "override" and decision.value:
        return decision.value["points"], decision.value["worth"]
    return decision.value
