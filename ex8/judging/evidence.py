"""What a mark and a diagnosis work from: a key, and what the function gave on its cases."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ex8.calling.answers import Answer, Run
from ex8.judging.compare import close, objection
from ex8.judging.key import Key, Results
from ex8.parts import Part
from ex8.values.others import NO_RESULT
from ex8.values.whole import as_floats, received


class Evidence:
    """Cases and results go by number: `results[2][0]` is the student's first result on `key.cases[2]`."""

    def __init__(self, key: Key, run: Run) -> None:
        self.task = key.task
        self.key = key
        self.run = run
        if len(run.answers) != len(key.cases):
            raise ValueError("a run has one answer for each case")
        self.results = [self._results(answer) for answer in run.answers]
        self._wrong: dict[Part, list[int]] = {}

    @cached_property
    def got(self) -> list[Results]:
        """The results as arrays of floats, for numeric diagnosis. None stands where one is not numbers."""
        return [tuple(map(as_floats, results)) for results in self.results]

    def ordinary(self) -> "Evidence":
        """The same evidence, without the edge cases."""
        cases = self.key.ordinary
        answers = self.run.answers[: len(cases)]
        return Evidence(replace(self.key, cases=cases), replace(self.run, answers=answers))

    def cases(self, part: Part) -> list[int]:
        """The cases that a part is marked on."""
        return [case.number for case in self.key.cases if part.number in case.parts]

    def wrong(self, part: Part) -> list[int]:
        """The cases whose results are not right."""
        if part not in self._wrong:
            wrong = []
            for index in self.cases(part):
                if objection(self.key, part, index, self.results[index]):
                    wrong.append(index)
            self._wrong[part] = wrong
        return self._wrong[part]

    def failing(self, part: Part) -> list[int]:
        """The cases with wrong results, then those in which an argument was changed. A part passes if it has none."""
        failing = list(self.wrong(part))
        for index in self.cases(part):
            if self.run.answers[index].changed:
                failing.append(index)
        return failing

    def only_zeros(self, output: int, table: str = "") -> bool:
        """Whether a result, or one table of it, is as a stub leaves it, in the cases of every part."""
        name = self.task.outputs[output]
        for got, case in zip(self.got, self.key.cases, strict=True):
            value = got[output]
            if value is None:
                continue
            if table and value.shape == np.shape(case.expected[output]):
                value = self.key.shown(name, value, case.number)[table]
            if not close(value, 0 * value):
                return False
        return True

    def only_when(self, wrong: list[int], among: list[int]) -> str:
        """A sentence naming the trait that sets the wrong cases apart, if one does so exactly."""
        if len(wrong) >= len(among):
            return ""
        traits = {index: self.key.traits(self.key.cases[index]) for index in among}
        for trait in traits[wrong[0]]:
            cases_with_trait = [index for index in among if trait in traits[index]]
            if cases_with_trait == wrong:
                return f" That happens only when {trait}."
        return ""

    def _results(self, answer: Answer) -> Results:
        count = len(self.task.outputs)
        if not answer.values:  # the call failed
            return (NO_RESULT,) * count
        if len(answer.values) != count:
            raise ValueError("an answer has the wrong number of results")
        return tuple(map(received, answer.values))
