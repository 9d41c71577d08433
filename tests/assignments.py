"""A course with more assignments than the bundled one. Each is the template that `ex8 new` writes."""

import os

from tests.authoring.editing import GRADIENT
from tests.support import COST, ex8


def add_exercise(course, name, opened=True, functions=None):
    """What `ex8 new` writes, with its functions renamed as in {"computeCost": "cost"}. Returns its folder."""
    source = course.with_name(name)
    before = os.getcwd()
    os.chdir(course.parent)
    try:
        ex8("new", name)
        for file in (source / "exercise.py", source / "source.ipynb"):
            for old, new in (functions or {}).items():
                file.write_text(file.read_text().replace(old, new))
        ex8("add", source, "--course", course)
        if opened:
            ex8("open", "--assignment", name, "--course", course)
    finally:
        os.chdir(before)
    return source


def for_assignment(name, code):
    """The template's functions, under the names that they have in this assignment."""
    return code.replace("computeCost", f"{name}Cost").replace("computeGradient", f"{name}Gradient")


def solved(name):
    """The cells of a right answer."""
    return [for_assignment(name, COST), for_assignment(name, GRADIENT)]


def add_assignment(course, name):
    """As add_exercise(), with functions that are named after the assignment."""
    functions = {function: for_assignment(name, function) for function in ("computeCost", "computeGradient")}
    add_exercise(course, name, functions=functions)
