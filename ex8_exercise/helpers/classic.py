"""Fetches the five classic data files, which we may not ship."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from ex8.config import home
from ex8.errors import Ex8Error

URL = (
    "https://raw.githubusercontent.com/dibgerge/ml-coursera-python-assignments/"
    "d901c1ca71766bda9d5994af4a27a44f82ae3ae5/Exercise8/Data/"
)
CHECKSUMS = {
    "ex8data1.mat": "5db9006fd34b6836103c4d97b98c045a2fa74d8c9ceb417605f933d23be8bac0",
    "ex8data2.mat": "62caa57b1f2708272032b28663f942a74aa72ab856a932144ba650fb0240702a",
    "ex8_movies.mat": "82f917e1b0f352781ca65f5836694c8ef258e313020e46dc0bf06f004cedf13a",
    "ex8_movieParams.mat": "06be9c3a1afc2288d1ff20d5a90cdc2eb2095ec566af3768b4cd51b8faf77968",
    "movie_ids.txt": "6da716ca54b15f95a3c249fbf46a41588ab09cfad2ec9de6ee103f24d96f411e",
}
TERMS = """\
The ratings are MovieLens 100K, by GroupLens Research (Harper and Konstan, 2015). Its terms allow
research use, ask for credit, and forbid redistribution and commercial use without permission.
The other files are from Andrew Ng's machine-learning course and come with no licence.
Keep all five to yourself: do not commit them, share them or hand them in."""


def fetch(source: str | Path = URL) -> None:
    """Put all five files in Data/, or none. The source is a folder or a web address."""
    target = home() / "Data"
    if missing(target):
        target.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target) as staging:
            for name in CHECKSUMS:
                _fetch_one(str(source), Path(staging, name))
            for name in CHECKSUMS:
                Path(staging, name).replace(target / name)
    print(f"The classic files are in {target}.\n{TERMS}")


def missing(folder: Path) -> list[str]:
    """The classic files that the folder lacks, or has in an altered form."""
    return [name for name in CHECKSUMS if not intact(folder / name)]


def intact(path: Path) -> bool:
    """Whether this is the classic file of that name, byte for byte."""
    if not path.is_file():
        return False
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    return checksum == CHECKSUMS[path.name]


def _fetch_one(source: str, target: Path) -> None:
    if source.startswith(("http://", "https://")):
        _download(f"{source.rstrip('/')}/{target.name}", target)
    else:
        _copy(Path(source).expanduser() / target.name, target)


def _copy(source: Path, target: Path) -> None:
    if not source.exists():
        raise Ex8Error(f"{source} does not exist. Nothing was changed.")
    if not intact(source):
        raise Ex8Error(f"{source} is not the classic file: its checksum differs. Nothing was changed.")
    shutil.copyfile(source, target)


def _download(url: str, target: Path) -> None:
    import pooch  # slow to import, and seldom needed

    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(timeout=30)
    try:
        pooch.retrieve(url, CHECKSUMS[target.name], target.name, target.parent, downloader=downloader)
    except ValueError:
        raise Ex8Error(f"{url} is not the classic file: its checksum differs. Nothing was changed.") from None
    except OSError as error:
        response = getattr(error, "response", None)
        reason = "no connection" if response is None else f"HTTP {response.status_code}"
        raise Ex8Error(
            f"Could not download {url} ({reason}). Nothing was changed; the practice data still work."
        ) from None
