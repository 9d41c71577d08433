"""The format of a key file, as JSON. Released handouts hold such files, so a new field needs a default."""

from typing import Any

from pydantic import BaseModel

from ex8.judging.key import Digest, Edge
from ex8.parts import Task, WrittenQuestion

FORMAT = 2  # a file that names none is read by released.py
StoredOutputs = list[Any]  # each result, encoded


class StoredCase(BaseModel):
    inputs: dict[str, Any]  # as inputs_to_json writes them
    results: StoredOutputs
    parts: tuple[int, ...]
    edge: Edge | None
    facts: StoredOutputs | None
    traits: list[str]


class StoredMistake(BaseModel):
    name: str
    outputs: list[StoredOutputs]  # on each ordinary case
    cause: str
    hint: str
    deeper: str
    unattempted: bool
    gives_facts: bool


class StoredTerm(BaseModel):
    label: str
    outputs: list[StoredOutputs]  # on each ordinary case
    stray: bool


class StoredProbe(BaseModel):
    case: int
    argument: str
    value: int | float
    results: StoredOutputs


class StoredKey(BaseModel):
    task: Task
    cases: list[StoredCase]
    mistakes: list[StoredMistake]
    terms: list[StoredTerm]
    hooks: dict[str, str]  # the source of each, which sets the name `hook`
    hints: dict[str, str]
    stub: list[str]
    milestones: list[list[Digest]]
    pure: list[str]
    stand_ins: list[list[tuple[StoredOutputs, bool]]] = []
    probes: list[StoredProbe] = []
    given_names: list[str] = []


class StoredExercise(BaseModel):
    """The whole file."""

    format: int = FORMAT
    name: str
    keys: list[StoredKey]
    fetch_data: str | None  # the source of a hook
    supplied: list[str]
    written: list[WrittenQuestion]
