"""Builds the zip that an instructor uploads."""

import json
import re
import zipfile
from dataclasses import asdict
from pathlib import Path

from ex8.config import FILE_NAME, Config
from ex8_staff.course.policy import Policy
from ex8_staff.exercise.folder import SOURCE
from ex8_staff.paths import BUNDLED, ROOT, STAFF, STUDENT, files_of

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")
# Gradescope shows no notebook, keeps no course and serves nothing.
NOT_NEEDED = re.compile(
    r"#|jupyter|nbgrader|alembic|argon2|click|fastapi|itsdangerous|limits|pylti|python-multipart|sqlalchemy|uvicorn"
)


def build_autograder(out: Path, policy: Policy) -> None:
    folder, deadline = policy.folder, policy.deadline
    config = Config(points=policy.points, time_limit_seconds=policy.seconds)
    own = [folder.path / SOURCE, *folder.own_code.values(), *folder.given_files.values()]
    start = folder.path.parent if folder.path == BUNDLED else folder.path
    files = folder.given_files | {p.relative_to(start).as_posix(): p for p in own if p.is_relative_to(folder.path)}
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
