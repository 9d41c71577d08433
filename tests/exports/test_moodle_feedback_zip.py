"""The zip of feedback pages that Moodle takes."""

import io
import re
import zipfile

import pytest

from ex8_staff.paths import ROOT
from tests.support import (
    ex8,
    table,
)

pytestmark = pytest.mark.usefixtures("sandbox")


def test_moodles_feedback_zip_has_a_folder_for_each_settled_participant(tmp_path):
    ex8("roster", ROOT / "examples/roster.csv", "--course", folder := tmp_path / "course")
    ex8("roster", ROOT / "examples/moodle.csv", "--course", folder)
    ex8("grade", ROOT / "examples/class", "--course", folder)
    said = ex8("export", "--to", "moodle-feedback", "--course", folder)
    names = zipfile.ZipFile(io.BytesIO((folder / "moodle-feedback.zip").read_bytes())).namelist()
    graded = [row for row in table(folder / "grades.csv").values() if row["status"] == "graded"]
    assert len(names) == len(graded) > 0 and "student-08" in said
    assert all(re.fullmatch(r"[^_/]+_\d+_assignsubmission_file/feedback.html", name) for name in names)
