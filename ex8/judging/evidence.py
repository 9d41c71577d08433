"""What a mark and a diagnosis work from: a key, and what the function gave on its cases."""

from dataclasses import replace

from ex8.calling.answers import Run
from ex8.judging.compare import close, objection
from ex8.judging.key import Key
from ex8.parts import Part


class Evidence:
    def __init__(self, key: Key, run: Run) -> None:
        self.task, self.key, self.run = key.task, key, run
        if any(len(answer.values) not in (0, len(key.task.outputs)) for answer in run.answers):
            raise ValueError("an answer has the wrong number of results")
        # None stands where a result is not numbers.
        self.got = [
            tuple(value.array(bool(case.edge)) for value in answer.values) or (None,) * len(key.task.outputs)
            for case, answer in zip(key.cases, run.answers, strict=True)
        ]
        self._wrong: dict[Part, list[int]] = {}

    def ordinary(self) -> "Evidence":
        """Without the edge cases."""
        cases = self.key.ordinary
        return Evidence(replace(self.key, cases=cases), replace(self.run, answers=self.run.answers[: len(cases)]))

    def cases(self, part: Part) -> list[int]:
        return [case.number for case in self.key.cases if part.number in case.parts]

    def wrong(self, part: Part) -> list[int]:
        """The cases whose results are not right."""
        if part not in self._wrong:
            self._wrong[part] = [
                index for index in self.cases(part) if objection(self.key, part, index, self.got[index])
            ]
        return self._wrong[part]

    def failing(self, part: Part) -> list[int]:
        """Those, and the cases in which an argument was changed."""
        return self.wrong(part) + [index for index in self.cases(part) if self.run.answers[index].changed]

    def only_zeros(self, output: int, table: str = "") -> bool:
        """Whether a result, or one table of it, is as a stub leaves it, in the cases of every part."""
        for got, case in zip(self.got, self.key.cases, strict=True):
            value = got[output]
            if value is not None and table and value.shape == case.expected[output].shape:
                value = self.key.shown(self.task.outputs[output], value, case.number)[table]
            if value is not None and not close(value, 0 * value):
                return False
        return True

    def only_when(self, wrong: list[int], among: list[int]) -> str:
        """A sentence naming the trait that sets the wrong cases apart, if one does so exactly."""
        traits = {index: self.key.traits(self.key.cases[index]) for index in among}
        for trait in traits[wrong[0]] if len(wrong) < len(among) else []:
            if [index for index in among if trait in traits[index]] == wrong:
                return f" That happens only when {trait}."
        return ""
