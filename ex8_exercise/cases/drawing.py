"""What the cases of several parts are drawn with."""

import math

import numpy as np
from numpy.random import RandomState

from ex8.parts import Array
from ex8_staff.exercise.definition import Edge


def signed(random: RandomState, *shape: int) -> Array:
    """Both signs, and never near 0, where a wrong factor would not show."""
    values = random.randint(300, 1900, math.prod(shape)) / 1000
    values[::2] *= -1
    random.shuffle(values)
    return values.reshape(shape)


def positive(random: RandomState, *shape: int, exponent: int = 0) -> Array:
    """For edge cases, whose sums must have terms of one sign: then right code loses no digits, however it adds."""
    thousandths = random.randint(1500, 2500, shape)
    # Only a positive power of ten is exact as a float.
    if exponent > 3:
        return thousandths * 10.0 ** (exponent - 3)
    return thousandths / 10.0 ** (3 - exponent)


def digits(text: str) -> Array:
    """Labels or a mask, from a text such as "0110"."""
    return np.array(list(text), np.int64)


TINY = Edge(
    "the numbers are tiny",
    "Rounding, a lower bound, or a small constant added for safety can be far larger than the numbers themselves.",
)
HUGE = Edge("the numbers are huge", "Look for an upper bound, clipping, or a type that cannot hold such numbers.")
# Long tables have a prime number of rows, which no block size divides.
LONG = "Every row counts, however many there are. Look for a fixed size, a sample, or a type that overflows."
MANY_FILMS = Edge("there are hundreds of films", LONG)
