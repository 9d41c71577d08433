"""Seeded random generators, as arguments. Each call gets a fresh one, in the state that the case gave it."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from ex8.values.generic import (
    TAG,
    Difference,
    Json,
    NoCode,
    Path,
    Reader,
    Rules,
    as_code,
    decode,
    decodes,
    differences,
    encode,
    in_words,
    wrong_type,
)
from ex8.values.limits import Budget


class SomeGenerator:
    """What the judge gets in place of one. Drawing from a generator is no change to it, so any two are the same."""


@encode.register(np.random.Generator)
def _encode_generator(value: Any, budget: Budget) -> Json:
    return {TAG: "generator", "class": "Generator", "state": encode(value.bit_generator.state, budget)}


@encode.register(np.random.RandomState)
def _encode_random_state(value: Any, budget: Budget) -> Json:
    return {TAG: "generator", "class": "RandomState", "state": encode(value.get_state(legacy=False), budget)}


@encode.register(random.Random)
def _encode_pythons(value: Any, budget: Budget) -> Json:
    return {TAG: "generator", "class": "Random", "state": encode(value.getstate(), budget)}


@decodes("generator")
def _decode(data: Json, reader: Reader) -> Any:
    if not reader.live:
        return SomeGenerator()
    state = decode(data["state"], reader)
    if data["class"] == "Random":
        pythons = random.Random()
        pythons.setstate(state)
        return pythons
    bits = getattr(np.random, state["bit_generator"])()
    if data["class"] == "Generator":
        bits.state = state
        return np.random.Generator(bits)
    random_state = np.random.RandomState(bits)
    random_state.set_state(state)
    return random_state


@differences.register
def _differences(expected: SomeGenerator, got: Any, rules: Rules, path: Path) -> Iterator[Difference]:
    if not isinstance(got, SomeGenerator):
        yield wrong_type(expected, got, path)


@in_words.register
def _in_words(value: SomeGenerator) -> str:
    return "a random generator"


@as_code.register
def _as_code(value: SomeGenerator) -> str:
    raise NoCode
