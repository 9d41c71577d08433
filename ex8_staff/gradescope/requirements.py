"""What the autograder installs: our packages, and the exercise's."""

import re

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.packages import REQUIREMENTS, lines_of
from ex8_staff.exercise.requirements import with_the_exercises
from ex8_staff.paths import ROOT, STAFF

# Gradescope shows no notebook, keeps no course and serves nothing.
NOT_NEEDED = re.compile(
    r"#|jupyter|nbgrader|alembic|argon2|click|fastapi|itsdangerous|limits|pylti|python-multipart|sqlalchemy|uvicorn"
)


def requirements_text(folder: ExerciseFolder) -> str:
    ours = []
    for path in (ROOT / REQUIREMENTS, STAFF / REQUIREMENTS):
        ours += [line for line in lines_of(path) if not NOT_NEEDED.match(line)]
    return with_the_exercises(ours, folder)
