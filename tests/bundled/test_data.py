"""Fetching the classic files, and the generated files that are kept in the repository."""

import hashlib
import io
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import loadmat

from ex8_exercise.data.figures import figures
from ex8_exercise.data.practice import practice_files
from ex8_exercise.helpers import classic as fetching
from ex8_exercise.helpers import datasets
from ex8_staff.authoring.notebook import solved_notebook, student_notebook
from ex8_staff.exercise.keys import key_text
from ex8_staff.paths import ROOT
from tests.support import FOLDER, ex8

STALE = "run `ex8 build`"


@pytest.fixture(params=["folder", "web"])
def source(request, tmp_path, monkeypatch):
    """Five stand-in files, as a folder and as what to pass to --from."""
    (mirror := tmp_path / "mirror").mkdir()
    for name in fetching.CHECKSUMS:
        (mirror / name).write_text(name)
        monkeypatch.setitem(fetching.CHECKSUMS, name, hashlib.sha256(name.encode()).hexdigest())
    (tmp_path / "grader_config.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield mirror, mirror if request.param == "folder" else f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetching_shows_the_terms_and_switches_the_data_set(source, tmp_path):
    assert datasets.load().name == "practice"
    assert "GroupLens" in ex8("data", "--from", source[1])
    assert {path.name for path in (tmp_path / "Data").iterdir()} == set(fetching.CHECKSUMS)
    assert datasets.load().name == "classic"


def test_the_config_has_each_handout_fetch_the_data_and_a_failure_stops_nothing(source, tmp_path, capsys):
    (tmp_path / "grader_config.json").write_text(json.dumps({"fetch_data": str(source[1])}))
    (source[0] / "movie_ids.txt").rename(tmp_path / "away")
    assert datasets.load().name == "practice" and "Nothing was changed" in capsys.readouterr().out
    (tmp_path / "away").rename(source[0] / "movie_ids.txt")
    assert datasets.load().name == "classic"


@pytest.mark.parametrize(
    "spoil", [lambda path: path.write_text("other"), lambda path: path.unlink()], ids=["altered", "absent"]
)
def test_one_bad_file_means_none_is_kept(source, spoil, tmp_path):
    spoil(source[0] / "movie_ids.txt")
    assert "Nothing was changed" in ex8("data", "--from", source[1], succeeds=False)
    assert not list((tmp_path / "Data").iterdir())


def test_the_students_notebook_has_not_drifted_from_its_source():
    generated = student_notebook(solved_notebook(FOLDER, FOLDER.authors_config().worth(FOLDER.exercise.marked)))
    assert json.loads((ROOT / "ex8.ipynb").read_bytes())["cells"] == [
        cell | {"source": cell.source.splitlines(keepends=True)} for cell in generated.cells
    ], STALE


def test_the_public_key_is_current():
    def read(text):
        numbers = []
        return json.loads(text, parse_float=lambda number: numbers.append(float(number))), numbers

    (kept, kept_numbers), (fresh, fresh_numbers) = read((ROOT / "ex8_key.json").read_text()), read(key_text(FOLDER))
    assert (kept == fresh) is True and np.allclose(kept_numbers, fresh_numbers, rtol=1e-8, atol=1e-10), STALE


def test_the_practice_data_and_its_figures_come_from_the_generator():
    folder = ROOT / "Data/practice"
    for name, content in practice_files().items():
        if name.endswith(".mat"):
            kept, fresh = loadmat(folder / name), loadmat(io.BytesIO(content))
            assert all(np.array_equal(kept[array], fresh[array]) for array in kept.keys() | fresh.keys()), STALE
        else:
            assert (folder / name).read_bytes() == content, STALE
    assert json.loads(datasets.FIGURES.read_bytes())["practice"] == figures(datasets.Dataset("practice", folder)), STALE


def test_the_classic_figures_are_current_and_the_loaders_convert(classic):
    data = datasets.Dataset("classic", classic)
    assert json.loads(datasets.FIGURES.read_bytes())["classic"] == figures(data)
    assert [array.dtype for array in (*data.ratings(), data.servers(2)[2])] == [np.float64, np.int64, np.int64]


def test_a_function_that_changes_its_argument_cannot_spoil_the_data():
    data = datasets.Dataset("practice", ROOT / "Data/practice")
    assert not any(array.flags.writeable for array in (*data.servers(2), *data.ratings(), *data.pretrained()))
