"""What a diagnosis works from, and the leads that it produces."""

from dataclasses import dataclass, replace

from ex8.answers import Run
from ex8.compare import close, results, right
from ex8.key import Key, KnownMistake
from ex8.parts import Part, Task, blocks
from ex8.verdict import Status


@dataclass
class Lead:
    """A finding in the making. Leads that differ only in `where` are later said once."""

    name: str
    cause: str  # may hold {where}
    hint: str = ""
    deeper: str = ""
    where: str = ""
    case: int | None = None  # the smallest case that shows it
    status: Status = "wrong"
    named: bool = True
    trace: str = ""


def lead_from(mistake: KnownMistake, where: str, case: int) -> Lead:
    if mistake.unattempted:
        return Lead(mistake.name, mistake.cause, mistake.hint, mistake.deeper, where, status="not attempted")
    return Lead(mistake.name, mistake.cause, mistake.hint, mistake.deeper, where, case)


class Evidence:
    def __init__(self, task: Task, key: Key, run: Run) -> None:
        self.task, self.key, self.run = task, key, run
        self.got = [results(answer) for _, answer in zip(key.cases, run.answers, strict=True)]

    def ordinary(self) -> "Evidence":
        """Without the edge cases."""
        cases = self.key.ordinary
        return Evidence(
            self.task, replace(self.key, cases=cases), replace(self.run, answers=self.run.answers[: len(cases)])
        )

    def cases(self, part: Part) -> list[int]:
        return [index for index, case in enumerate(self.key.cases) if part.covers(case.inputs)]

    def wrong(self, part: Part) -> list[int]:
        """The cases whose results are not right."""
        return [index for index in self.cases(part) if not right(part, self.key.cases[index], self.got[index])]

    def failing(self, part: Part) -> list[int]:
        """Those, and the cases in which an argument was changed."""
        return self.wrong(part) + [index for index in self.cases(part) if self.run.answers[index].changed]

    def only_zeros(self, output: int, block: int | None = None) -> bool:
        """Whether a result, or one block of it, is as the stub leaves it, at every λ."""
        for got, case in zip(self.got, self.key.cases, strict=True):
            value = got[output]
            if value is not None and block is not None and value.shape == case.expected[output].shape:
                value = blocks(value, case.inputs)[block]
            if value is not None and not close(value, 0 * value):
                return False
        return True

    def only_when(self, wrong: list[int], among: list[int]) -> str:
        """A sentence naming the trait that sets the wrong cases apart, if one does so exactly."""
        traits = [self.key.traits(index) for index in among]
        for trait in self.key.traits(wrong[0]) if len(wrong) < len(among) else []:
            if [index for index, held in zip(among, traits, strict=True) if trait in held] == wrong:
                return f" That happens only when {trait}."
        return ""
