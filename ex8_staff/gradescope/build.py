"""Builds the zip that an instructor uploads."""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path

from ex8.config import FILE_NAME, Config
from ex8_staff.exercise.folder import SOURCE, ExerciseFolder
from ex8_staff.gradebook.policy import Policy
from ex8_staff.gradescope.requirements import requirements_text
from ex8_staff.gradescope.run import EXERCISE
from ex8_staff.paths import BUNDLED, STAFF, STUDENT, files_of, files_under

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")


def build_autograder(out: Path, policy: Policy) -> None:
    """Write a zip with ex8, the exercise, its points and its deadline."""
    policy.folder.require_checked()
    config = Config(points=policy.points, time_limit_seconds=policy.seconds)
    deadline = asdict(policy.deadline) if policy.deadline else None
    contents = {name: path.read_bytes() for name, path in _files(policy.folder).items()}
    contents["requirements.txt"] = requirements_text(policy.folder).encode()
    contents[FILE_NAME] = config.model_dump_json(exclude={"endpoint", "fetch_data"}).encode()
    contents["deadline.json"] = json.dumps(deadline).encode()
    _write_zip(out, contents)


def _files(folder: ExerciseFolder) -> dict[str, Path]:
    """The files that go in as they are, by their places in the zip."""
    files = _files_of_exercise(folder)
    for name, path in files_of(STUDENT).items():
        files[f"student/{name}"] = path
    files |= files_of(STAFF)
    for name in (*SCRIPTS, "earlier.py"):
        files[name] = HERE / name
    return files


def _files_of_exercise(folder: ExerciseFolder) -> dict[str, Path]:
    if folder.path != BUNDLED:  # a copy holds just what it needs
        return {f"{EXERCISE}/{path.relative_to(folder.path).as_posix()}": path for path in files_under(folder.path)}
    files = dict(folder.given_files)
    # The definition also looks for these where they lie in its folder, whatever their places in the handout.
    given_from_inside = [path for path in files.values() if path.is_relative_to(folder.path)]
    for path in (folder.path / SOURCE, *folder.definition_files.values(), *given_from_inside):
        files[path.relative_to(BUNDLED.parent).as_posix()] = path
    return files


def _write_zip(out: Path, contents: dict[str, bytes]) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in contents.items():
            mode = 0o100755 if name in SCRIPTS else 0o100644
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was built
            entry.external_attr = mode << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
