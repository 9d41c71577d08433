import os
import secrets
import shutil
import sys
from pathlib import Path

import pytest
import sqlalchemy as sql
from hypothesis import settings

from ex8_staff.running.runner import Sandbox
from ex8_staff.sandbox.enclosure import Unavailable
from tests.support import FOLDER, draw_keys, ex8, notebook, outcomes, save, table, zipped

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path_factory):
    for name in ("EX8_TOKEN", "EX8_ENDPOINT", "EX8_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def outside_folder(variable, what):
    if not os.path.isdir(os.environ.get(variable, "")):
        pytest.skip(f"set {variable} to the folder with {what}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def classic():
    return outside_folder("EX8_CLASSIC_DATA", "the classic files")


@pytest.fixture(scope="session")
def sample_answers():
    return outside_folder("EX8_SAMPLE_ANSWERS", "answers.toml and make_notebooks.py")


@pytest.fixture(scope="session")
def keys():
    return draw_keys("tests")


@pytest.fixture(scope="session")
def sandbox():
    try:
        with Sandbox() as started:
            started.prove(FOLDER)
            yield started
    except Unavailable:
        pytest.skip("this machine cannot confine code")


@pytest.fixture(params=["sqlite", "postgresql"])
def folder(request, tmp_path, monkeypatch):
    """A new course's folder, on each database."""
    if request.param == "postgresql":
        if "EX8_TEST_POSTGRES" not in os.environ:
            pytest.skip("set EX8_TEST_POSTGRES to a PostgreSQL URL that may create databases")
        url, name = sql.make_url(os.environ["EX8_TEST_POSTGRES"]), f"ex8_{secrets.token_hex(6)}"
        admin = sql.create_engine(
            url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", poolclass=sql.NullPool
        )
        with admin.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        monkeypatch.setenv("EX8_DATABASE_URL", url.set(database=name).render_as_string(hide_password=False))
    yield tmp_path / "course"
    if request.param == "postgresql":
        with admin.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--test-third-party-cookie-phaseout"])


@pytest.fixture
def page(browser):
    return browser.new_page()


@pytest.fixture
def run(folder, tmp_path, monkeypatch):
    """Runs a command on the course, and returns each student's total and status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        run.said = ex8(*arguments, "--course", folder)
        run.rows = table(folder / "grades.csv")
        return outcomes(run.rows)

    return run


@pytest.fixture
def hand_in(tmp_path):
    def hand_in(name, files):
        if name.endswith(".zip"):
            contents = {path: notebook(c) if isinstance(c, list) else c for path, c in files.items()}
            (tmp_path / name).write_bytes(zipped(contents))
        for path, content in () if name.endswith(".zip") else files.items():
            saved = save(tmp_path / name / path, content if isinstance(content, list) else [])
            saved.write_text(content) if isinstance(content, str) else None
        return tmp_path / name

    return hand_in
