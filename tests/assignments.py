"""A course with more assignments than the bundled one."""

import os

from tests.support import ex8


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
