"""The notebook's data: the classic files if they have been fetched, the simulated practice set if not."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from ex8.config import FILE_NAME, home, load_config
from ex8.errors import Ex8Error, Unfinished
from ex8.parts import Array
from ex8_exercise.helpers.classic import CHECKSUMS, fetch, missing

FIGURES = Path(__file__).with_name("figures.json")
SERVER_FILES = {2: "ex8data1.mat", 11: "ex8data2.mat"}  # by their number of features
FROM_A_SEARCH = ("Best ", "Outliers")  # the labels of figures on which right answers to part 2 may differ
DESCRIPTIONS = {
    "classic": "the classic data. The ratings are MovieLens 100K, by GroupLens Research (Harper and Konstan, 2015)",
    "practice": "the practice data. It is simulated: the film titles are real, and every number is made up",
}


@dataclass(frozen=True)
class Dataset:
    """The practice or the classic files, as read-only arrays of the types that marking uses."""

    name: str
    folder: Path

    def servers(self, features: int) -> tuple[Array, Array, Array]:
        """Training examples, validation examples and their labels, for the set with 2 or with 11 features."""
        file = self._load(SERVER_FILES[features])
        return _frozen(file["X"]), _frozen(file["Xval"]), _frozen(file["yval"].ravel(), np.int64)

    def ratings(self) -> tuple[Array, Array]:
        """Y and R, a row for each movie and a column for each user."""
        file = self._load("ex8_movies.mat")
        return _frozen(file["Y"]), _frozen(file["R"], np.int64)

    def pretrained(self) -> tuple[Array, Array]:
        """An X and a Theta to try a cost function on."""
        file = self._load("ex8_movieParams.mat")
        return _frozen(file["X"]), _frozen(file["Theta"])

    def titles(self) -> list[str]:
        """The films' titles, in the order of Y's rows."""
        return read_titles(self.folder / "movie_ids.txt")

    def compare(self, label: str, value: float) -> None:
        """Print a result beside the one that right code gets on this data set."""
        figure = json.loads(FIGURES.read_bytes())[self.name][label]
        if np.ndim(value) or value is None:
            raise Ex8Error(f"{label} should be a single number. The check of {figure['function']} says more.")
        if figure["function"] and value == 0:
            raise Unfinished(figure["function"], "it still returns 0")
        shown = f"{value:{figure['format']}}"
        remark = f"you should see {figure['value']}"
        if shown != figure["value"] and label.startswith(FROM_A_SEARCH):
            remark = f"the stub's grid gives {figure['value']}; a finer search or a tie may differ"
        print(f"{label + ':':<30}{shown:<12}({remark})")

    def _load(self, name: str) -> dict[str, Array]:
        path = self.folder / name
        if not path.exists():
            raise Ex8Error(f"{path} is missing. Unzip the whole handout, and open the notebook inside it.")
        with path.open("rb") as file:
            return dict(loadmat(file))


def _frozen(array: Array, dtype: type = np.float64) -> Array:
    """Read-only, or one slip such as `X -= mu` would spoil every later result, even after it is put right."""
    array = np.ascontiguousarray(array, dtype)
    array.flags.writeable = False
    return array


def load(download: bool = False) -> Dataset:
    """Choose the data set, and say which. The classic one is fetched first, if the student or the course asks."""
    folder = home() / "Data"
    _fetch_if_wanted(folder, download)
    lacking = missing(folder)
    if lacking:
        data = Dataset("practice", folder / "practice")
        if any((folder / name).exists() for name in CHECKSUMS):
            print(f"Some classic files are missing or altered: {', '.join(lacking)}.")
    else:
        data = Dataset("classic", folder)
    print(f"Using {DESCRIPTIONS[data.name]}.")
    return data


def _fetch_if_wanted(folder: Path, download: bool) -> None:
    wanted: bool | str = download  # the course may name its own source
    config = home() / FILE_NAME
    if config.exists():
        wanted = load_config(config).fetch_data or download
    if not wanted or os.environ.get("NBGRADER_EXECUTION") or not missing(folder):
        return
    try:
        if wanted is True:
            fetch()
        else:
            fetch(wanted)
    except (Ex8Error, OSError) as problem:
        print(problem)


def huge_ratings(num_movies: int, num_users: int, count: int) -> tuple[Array, Array, Array]:
    """Simulated: a movie, a user and a rating for each of about `count` pairs, in no order. The ratings centre on 0."""
    random = np.random.RandomState(0)
    X = random.standard_normal((num_movies, 2))
    Theta = random.standard_normal((num_users, 2))
    movies = (num_movies * random.rand(count) ** 4).astype(np.int64)  # the first movies get most of the ratings
    users = random.randint(num_users, size=count)
    # One number for each pair makes it easy to drop the repeats.
    pairs = np.unique(movies * num_users + users)
    movies, users = np.divmod(random.permutation(pairs), num_users)
    liking = np.einsum("ij,ij->i", X[movies], Theta[users])
    noise = random.normal(0, 0.3, len(users))
    return movies, users, 0.7 * liking + noise


def read_titles(path: Path) -> list[str]:
    """The titles in a movie_ids.txt, where each line is an id, a space and a title."""
    titles = []
    with path.open(encoding="latin-1") as lines:
        for line in lines:
            if line.strip():
                _, _, title = line.strip().partition(" ")
                titles.append(title)
    return titles
