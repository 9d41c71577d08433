"""Builds the zip that an instructor uploads."""

import json
import re
import zipfile
from dataclasses import asdict
from pathlib import Path

from ex8.config import FILE_NAME, Config
from ex8_staff.exercise.folder import SOURCE, ExerciseFolder
from ex8_staff.gradebook.policy import Policy
from ex8_staff.paths import BUNDLED, ROOT, STAFF, STUDENT, files_of, files_under

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")
# Gradescope shows no notebook, keeps no course and serves nothing.
NOT_NEEDED = re.compile(
    r"#|jupyter|nbgrader|alembic|argon2|click|fastapi|itsdangerous|limits|pylti|python-multipart|sqlalchemy|uvicorn"
)


def _files_of_exercise(folder: ExerciseFolder) -> dict[str, Path]:
    if folder.path != BUNDLED:  # a copy holds just what it needs
        return {path.relative_to(folder.path).as_posix(): path for path in files_under(folder.path)}
    code = [folder.path / SOURCE, *folder.own_code.values()]
    return folder.given_files | {path.relative_to(BUNDLED.parent).as_posix(): path for path in code}


def build_autograder(out: Path, policy: Policy) -> None:
    folder, deadline = policy.folder, policy.deadline
    config = Config(points=policy.points, time_limit_seconds=policy.seconds)
    folder.require_checked()
    files = _files_of_exercise(folder)
    files |= {f"student/{name}": path for name, path in files_of(STUDENT).items()} | files_of(STAFF)
    files |= {name: HERE / name for name in (*SCRIPTS, "earlier.py")}
    lists = (ROOT / "requirements.txt", STAFF / "requirements.txt", folder.given_files.get("requirements.txt"))
    packages = (line for path in lists if path for line in path.read_text().splitlines() if not NOT_NEEDED.match(line))
    contents = {name: path.read_bytes() for name, path in files.items()} | {
        "requirements.txt": "\n".join(dict.fromkeys(packages)).encode(),
        FILE_NAME: config.model_dump_json(exclude={"endpoint", "fetch_data"}).encode(),
        "deadline.json": json.dumps(deadline and asdict(deadline)).encode(),
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was built
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
