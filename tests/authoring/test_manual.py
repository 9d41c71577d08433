"""The manual's examples, which together are one exercise.py."""

import ast
import re

from ex8_staff.authoring.checks import check
from ex8_staff.paths import ROOT
from tests.exercises import write_exercise

EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def solutions_in(definition, names):
    """A cell for each, to stand in the notebook."""
    for statement in ast.parse(definition).body:
        if getattr(statement, "name", "") in names:
            statement.decorator_list = []
            yield f"{statement.name} = None\n### BEGIN SOLUTION\n{ast.unparse(statement)}\n### END SOLUTION"


def test_the_examples_pass_every_check_of_a_build(tmp_path):
    definition = "\n\n".join(EXAMPLE.findall((ROOT / "docs/authoring.md").read_text(encoding="utf-8")))
    (tmp_path / "data").mkdir()
    for given in ("helpers.py", "data/x.csv"):
        (tmp_path / given).write_text("\n")
    exercise = write_exercise(tmp_path, definition, []).exercise
    assert len(exercise.parts) == 12
    variable = 'busiest = None\n### BEGIN SOLUTION\nbusiest = "north"\n### END SOLUTION'
    cells = ["import numpy as np", variable, *solutions_in(definition, exercise.answers)]
    check(write_exercise(tmp_path, definition, cells))
