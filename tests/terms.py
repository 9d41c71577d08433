"""A simulated course of several small assignments. Each is the template, with functions of its own."""

from ex8_staff.authoring.new import new_exercise
from tests.authoring.editing import GRADIENT
from tests.support import COST, ex8


def for_assignment(name, code):
    """The template's functions, under the names that they have in this assignment."""
    return code.replace("computeCost", f"{name}Cost").replace("computeGradient", f"{name}Gradient")


def solved(name):
    """The cells of a right answer."""
    return [for_assignment(name, COST), for_assignment(name, GRADIENT)]


def add_assignment(course, name):
    """Write the exercise beside the course's folder, add it, and open it."""
    source = course.with_name(name)
    new_exercise(source)
    for path in (source / "exercise.py", source / "source.ipynb"):
        path.write_text(for_assignment(name, path.read_text()))
    ex8("add", source, "--course", course)
    ex8("open", "--assignment", name, "--course", course)
