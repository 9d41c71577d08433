"""A simulated course of several small assignments. Each is the template, with functions of its own."""

from tests.assignments import add_exercise
from tests.authoring.editing import GRADIENT
from tests.support import COST


def for_assignment(name, code):
    """The template's functions, under the names that they have in this assignment."""
    return code.replace("computeCost", f"{name}Cost").replace("computeGradient", f"{name}Gradient")


def solved(name):
    """The cells of a right answer."""
    return [for_assignment(name, COST), for_assignment(name, GRADIENT)]


def add_assignment(course, name):
    """Write the exercise beside the course's folder, add it, and open it."""
    functions = {function: for_assignment(name, function) for function in ("computeCost", "computeGradient")}
    add_exercise(course, name, functions=functions)
