"""run.py's first run, from a mirror that the test sets up. Only uv and pip themselves are fetched, once."""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ex8_staff.paths import ROOT
from tests.support import zipped

pytestmark = pytest.mark.skipif("EX8_TEST_INSTALLS" not in os.environ, reason="set EX8_TEST_INSTALLS=1")

CAMPUS_WHEEL = {
    "campus.py": "WORKS = True",
    "campus-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: campus\nVersion: 1\n",
    "campus-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "campus-1.dist-info/RECORD": "campus.py,,\n",
}


class Mirror(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.removeprefix("http://mirror.invalid"))  # as a proxy is asked


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    for name in ("uv", "pip"):
        subprocess.run([sys.executable, "-m", "pip", "download", "--dest", folder / name, name], check=True)
    return folder


@pytest.fixture
def mirror(tools, tmp_path):
    index = shutil.copytree(tools, tmp_path / "mirror")
    (index / "campus").mkdir()
    (index / "campus/campus-1-py3-none-any.whl").write_bytes(zipped(CAMPUS_WHEEL))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=index)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def run_py(tmp_path):
    """Runs a handout's command, which reports who installed the one package. pip has only the given settings."""
    handout = tmp_path / "with spaces é"
    (handout / "ex8").mkdir(parents=True)
    shutil.copy(ROOT / "run.py", handout)
    (handout / "requirements.txt").write_text("campus")
    (handout / "ex8/__main__.py").write_text(
        "import campus, importlib.metadata as m; print(campus.WORKS, m.distribution('campus').read_text('INSTALLER'))"
    )

    def run(**settings):
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PIP_CONFIG_FILE": os.devnull}
        environment |= {f"PIP_{name.upper()}": value for name, value in settings.items()}
        command = [sys.executable, "run.py", "data"]
        done = subprocess.run(command, cwd=handout, env=environment, capture_output=True, text=True)
        return done.stdout + done.stderr

    return run


def test_uv_installs_from_pips_mirror_through_pips_proxy_and_only_once(mirror, run_py):
    assert "True uv" in run_py(index_url="http://mirror.invalid/", trusted_host="mirror.invalid", proxy=mirror)
    assert run_py(no_index="1").split() == ["True", "uv"]


def test_a_mirror_without_uv_still_serves(mirror, run_py, tmp_path):
    shutil.rmtree(tmp_path / "mirror/uv")
    assert "True pip" in run_py(index_url=mirror)


def test_a_half_finished_install_mends_itself(mirror, run_py, tmp_path):
    assert "run this again" in run_py(no_index="1")
    [packages] = tmp_path.glob("*/.venv/lib/*/site-packages")
    for name, text in CAMPUS_WHEEL.items():
        (packages / name).parent.mkdir(exist_ok=True)
        (packages / name).write_text(text)
    (packages / "campus.py").write_text("cut sho")
    assert "True uv" in run_py(index_url=mirror)


def test_pips_variables_override_its_install_section_and_that_its_global_one(tmp_path):
    (tmp_path / "pip.conf").write_text(
        "[install]\ncert = campus.pem\n[global]\ncert = other.pem\nproxy = old\ntrusted-host =\n  a\n  b\n"
    )
    asking = "import json, run, sys; print(json.dumps(run.pip_settings([sys.executable, '-m', 'pip'])))"
    environment = {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "PIP_PROXY": "new"}
    settings = json.loads(subprocess.check_output([sys.executable, "-c", asking], cwd=ROOT, env=environment))
    assert (settings["cert"], settings["proxy"], settings["trusted-host"]) == ("campus.pem", "new", "a b")
