"""What travels between the Grader and the server. The OpenAPI document is made from these."""

from typing import Any

from pydantic import BaseModel, Field, model_validator

from ex8.answers import Run
from ex8.parts import PARTS
from ex8.source import MAX_SOURCE
from ex8.verdict import Verdict


class Attempt(BaseModel):
    id: str
    expires_in_seconds: int
    inputs: dict[str, list[dict[str, Any]]] = Field(
        description="For each function, the arguments of each case by name."
    )


class Function(BaseModel):
    parts: list[int] = Field(min_length=1, max_length=len(PARTS), description="The parts that it is registered for.")
    source: str = Field(max_length=MAX_SOURCE, description="Stored for the instructor. The server never runs it.")
    run: Run = Field(description="One answer for each of the function's cases, in order.")

    @model_validator(mode="after")
    def parts_belong_together(self) -> "Function":
        if unknown := set(self.parts) - PARTS.keys():
            raise ValueError(f"there is no part {min(unknown)}")
        if len({PARTS[number].task for number in self.parts}) > 1:
            raise ValueError("these parts belong to different functions")
        return self


class Answers(BaseModel):
    functions: list[Function] = Field(min_length=1, max_length=len(PARTS))

    @model_validator(mode="after")
    def each_part_once(self) -> "Answers":
        parts = [number for function in self.functions for number in function.parts]
        if len(parts) > len(set(parts)):
            raise ValueError("a part is answered twice")
        return self


class Receipt(BaseModel):
    student: str
    verdicts: list[Verdict]
    best: dict[int, float] = Field(description="Each part's best points in on-time attempts, up to and with this one.")
    late: bool


class Refusal(BaseModel):
    detail: str
