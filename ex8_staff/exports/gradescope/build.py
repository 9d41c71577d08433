"""Builds the zip that an instructor uploads."""

import json
import zipfile
from dataclasses import asdict, replace
from pathlib import Path

from ex8.config import FILE_NAME, Config
from ex8_staff.course.lateness import Deadline
from ex8_staff.paths import ROOT, SOURCE, STAFF, STUDENT

HERE = Path(__file__).parent


def build_autograder(out: Path, config: Config, deadline: Deadline | None) -> None:
    files = {name: HERE / name for name in ("setup.sh", "run_autograder", "requirements.txt", "earlier.py")} | {
        "utils.py": ROOT / "utils.py",
        f"ex8_staff/{SOURCE.relative_to(STAFF).as_posix()}": SOURCE,
    }
    files |= {f"student/ex8/{path.relative_to(STUDENT).as_posix()}": path for path in STUDENT.rglob("*.py")}
    files |= {
        f"ex8_staff/{p.relative_to(STAFF).as_posix()}": p for p in STAFF.rglob("*.py") if p.parent != STAFF / "root"
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(out, "w") as archive:
        for name, path in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was built
            entry.external_attr = (0o100755 if name in ("setup.sh", "run_autograder") else 0o100644) << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
        archive.writestr(FILE_NAME, json.dumps(asdict(replace(config, endpoint=None))))
        archive.writestr("deadline.json", json.dumps(deadline and asdict(deadline)))
