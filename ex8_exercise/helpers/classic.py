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
    if not all(intact(target / name) for name in CHECKSUMS):
        target.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target) as staging:
            for name in CHECKSUMS:
                if str(source).startswith(("http://", "https://")):
                    _download(f"{str(source).rstrip('/')}/{name}", Path(staging, name))
                else:
                    _copy(Path(source).expanduser() / name, Path(staging, name))
            for name in CHECKSUMS:
                Path(staging, name).replace(target / name)
    print(f"The classic files are in {target}.\n{TERMS}")


def intact(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == CHECKSUMS[path.name]


def _copy(source: Path, target: Path) -> None:
    if not intact(source):
        problem = "is not the classic file: its checksum differs" if source.exists() else "does not exist"
        raise Ex8Error(f"{source} {problem}. Nothing was changed.")
    shutil.copyfile(source, target)


def _download(url: str, target: Path) -> None:
    import pooch  # slow to import, and seldom needed

    pooch.get_logger().setLevel("ERROR")
    try:
        pooch.retrieve(
            url, CHECKSUMS[target.name], target.name, target.parent, downloader=pooch.HTTPDownloader(timeout=30)
        )
    except ValueError:
        raise Ex8Error(f"{url} is not the classic file: its checksum differs. Nothing was changed.") from None
    except OSError as error:
        response = getattr(error, "response", None)
        reason = "no connection" if response is None else f"HTTP {response.status_code}"
        raise Ex8Error(
            f"Could not download {url} ({reason}). Nothing was changed; the practice data still work."
        ) from None
