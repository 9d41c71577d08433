"""All that staff's actions have added for one assignment. With the results, this is what its marks come from."""

from dataclasses import dataclass, replace
from typing import Any

from ex8_staff.model.actions import Change, Enrolment, Setting, void_actions
from ex8_staff.model.records import Decision, Submission

NOT_YET_RECORDED = 2**62  # an id above all that are stored


@dataclass(frozen=True)
class Facts:
    """Each list goes from old to new, and holds what has been undone too, since that can be done again."""

    assignment: str
    settings: list[Setting]
    enrolments: list[Enrolment]
    decisions: list[Decision]
    files: list[Submission]
    repeats: dict[int, list[int]]  # by a file's id, the later uploads that held it too
    undone_by: dict[int, int]  # by each undo, the action that it undoes

    def standing(self) -> "Facts":
        """Without what has been undone."""
        void = void_actions(self.undone_by)
        return replace(
            self,
            settings=[setting for setting in self.settings if setting.action not in void],
            enrolments=[enrolment for enrolment in self.enrolments if enrolment.action not in void],
            decisions=[decision for decision in self.decisions if decision.action not in void],
            files=self._files_apart_from(void),
        )

    def values(self) -> dict[str, Any]:
        """The newest of each setting."""
        return {setting.name: setting.value for setting in self.settings}

    def after(self, change: Change) -> "Facts":
        """As they would be if the change were recorded."""
        settings = list(self.settings)
        decisions = list(self.decisions)
        if change.assignment == self.assignment:
            for name, value in change.settings.items():
                settings.append(Setting(name, value))
            for number, decision in enumerate(change.decisions, NOT_YET_RECORDED):
                decisions.append(replace(decision, id=number, action=NOT_YET_RECORDED))
        undone_by = dict(self.undone_by)
        if change.undoes:
            undone_by[NOT_YET_RECORDED] = change.undoes.id
        enrolments = list(self.enrolments)
        for enrolment in change.enrolments:
            enrolments.append(replace(enrolment, action=NOT_YET_RECORDED))
        return Facts(self.assignment, settings, enrolments, decisions, self.files, self.repeats, undone_by)

    def _files_apart_from(self, void: set[int]) -> list[Submission]:
        """A file whose upload is undone belongs to the next one that held it, if any stands."""
        files = []
        for file in self.files:
            if file.action not in void:
                files.append(file)
                continue
            later_uploads = [upload for upload in self.repeats.get(file.id, []) if upload not in void]
            if later_uploads:
                files.append(replace(file, action=later_uploads[0]))
        return files
