"""Sets up .venv, then opens the notebook (no arguments), runs the tests (`test`) or runs `ex8 ARGS`."""

import ast
import json
import os
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = (HERE / "ex8_staff").is_dir()  # a handout has no staff side
VENV = HERE / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
INSTALLED = VENV / "installed"  # holds the requirements that were last installed
INSTALLED_FOR_TESTS = VENV / "installed-for-tests"

# uv does not read pip's settings, where a campus names its mirror. These are the variables that it reads instead.
UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "constraint": "UV_CONSTRAINT",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "HTTPS_PROXY HTTP_PROXY",
}


def requirements() -> bytes:
    """All that the environment depends on. When this changes, it is made afresh."""
    wanted = b""
    for name in ("requirements.txt", "ex8_staff/requirements.txt", "pyproject.toml"):
        if (HERE / name).exists():
            wanted += (HERE / name).read_bytes()
    return wanted + os.fsencode(HERE)  # an environment does not survive a move


def pip_settings(pip: "list[str]") -> "dict[str, str]":
    """What `pip install` would go by, from pip's files and variables."""
    listing = subprocess.check_output([*pip, "config", "list"], text=True).splitlines()
    settings = {}
    for section in ("global.", "install.", ":env:."):  # each overrides those before it
        for line in listing:
            if line.startswith(section):
                name, _, value = line.removeprefix(section).partition("=")
                settings[name] = ast.literal_eval(value).strip().replace("\n", " ")
    return settings


def install_with_uv(packages: "list[str]") -> None:
    """pip fetches uv, which is several times as fast, and uv fetches the rest from wherever pip would."""
    if find_spec("pip"):
        pip = [sys.executable, "-m", "pip"]
    else:
        venv.create(VENV, with_pip=True, symlinks=not WINDOWS)
        pip = [str(PYTHON), "-m", "pip"]
    folder = VENV / "uv"
    shutil.rmtree(folder, ignore_errors=True)
    fetch_uv = ["install", "--quiet", "--disable-pip-version-check", "--no-user", "--only-binary=uv", "uv"]
    subprocess.run([*pip, *fetch_uv, "--target", folder], stderr=subprocess.DEVNULL, check=True)

    settings = pip_settings(pip)
    environment = os.environ | {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}  # both as pip does
    for name, variables in UV_VARIABLES.items():
        if settings.get(name):
            environment |= dict.fromkeys(variables.split(), settings[name])
    options = ["--reinstall", "--python", str(PYTHON)]
    for place in settings.get("find-links", "").split():
        options += ["--find-links", place]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    uv = folder / "bin" / ("uv.exe" if WINDOWS else "uv")
    command = [str(uv), "pip", "install", "--quiet", *options, "pip", *packages]  # pip is for adding packages later
    subprocess.run(command, cwd=HERE, env=environment, check=True)

    if CHECKOUT:  # uv leaves compiling to the first import, and confined code cannot save what it compiles
        compile_all = [str(PYTHON), "-m", "compileall", "-qq", "-x", "site-packages.*/tests/", str(VENV / "lib")]
        subprocess.Popen(compile_all, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


def install_with_pip(packages: "list[str]") -> None:
    """For a mirror or a computer that has no uv."""
    venv.create(VENV, with_pip=True, symlinks=not WINDOWS)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--force-reinstall", *packages], cwd=HERE, check=True)


def set_up(for_tests: bool) -> None:
    """Make .venv and install the packages, unless that is done already."""
    wanted = requirements()
    is_current = PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_bytes() == wanted
    if is_current and (INSTALLED_FOR_TESTS.exists() or not for_tests):
        return
    print("Setting up .venv. This happens once.", flush=True)
    if not is_current:
        venv.create(VENV, symlinks=not WINDOWS, clear=INSTALLED.exists())
    INSTALLED.write_bytes(b"")  # so that, if this is cut short, the next run starts afresh
    packages = ["--requirement", "requirements.txt"]
    if CHECKOUT:
        packages = ["--editable", ".[dev]" if for_tests else "."]
    try:
        install_with_uv(packages)
    except (OSError, subprocess.CalledProcessError):
        print("The quick way did not work. Trying pip, which takes a minute or two.", flush=True)
        try:
            install_with_pip(packages)
        except subprocess.CalledProcessError:
            sys.exit("The packages could not be installed. Check the network, then run this again.")
    INSTALLED.write_bytes(wanted)
    if for_tests:
        INSTALLED_FOR_TESTS.write_bytes(wanted)


def jupyter_command() -> "list[str]":
    """The command that opens this exercise's notebook."""
    key = json.loads((HERE / "ex8_key.json").read_bytes())
    command = [str(PYTHON), "-m", "jupyterlab", key["name"] + ".ipynb"]
    if not WINDOWS and os.geteuid() == 0:
        command.append("--allow-root")
    return command


def main(arguments: "list[str]") -> int:
    for_tests = arguments[:1] == ["test"]
    if for_tests and not CHECKOUT:
        sys.exit("The handout has no test suite. Check your work in the notebook.")
    set_up(for_tests)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if not arguments:
        command = jupyter_command()
        os.chdir(HERE)
    elif for_tests:
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
        os.chdir(HERE)
    elif CHECKOUT:  # not `-m`, which would import from the current folder: it may hold students' files
        command = [str(PYTHON.with_name("ex8")), *arguments]
    else:
        command = [str(PYTHON), "-m", "ex8", *arguments]
        os.environ["PYTHONPATH"] = str(HERE)
    if os.name == "nt":  # Windows cannot replace a process
        return subprocess.call(command)
    os.execv(command[0], command)


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("ex8 needs Python 3.10 or newer.")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped.")
