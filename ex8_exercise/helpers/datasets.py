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
from ex8_exercise.helpers.classic import CHECKSUMS, fetch, intact

FIGURES = Path(__file__).with_name("figures.json")
DESCRIPTIONS = {
    "classic": "the classic data. The ratings are MovieLens 100K, by GroupLens Research (Harper and Konstan, 2015)",
    "practice": "the practice data. It is simulated: the film titles are real, and every number is made up",
}


@dataclass(frozen=True)
class Dataset:
    name: str
    folder: Path

    def servers(self, features: int) -> tuple[Array, Array, Array]:
        """Training examples, validation examples and their labels, for the set with 2 or with 11 features."""
        file = self._load({2: "ex8data1.mat", 11: "ex8data2.mat"}[features])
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
        return read_titles(self.folder / "movie_ids.txt")

    def compare(self, label: str, value: float) -> None:
        """Print a result beside the one that right code gets on this data set."""
        figure = json.loads(FIGURES.read_bytes())[self.name][label]
        if np.ndim(value) or value is None:
            raise Ex8Error(f"{label} should be a single number. The check of {figure['function']} says more.")
        if figure["function"] and value == 0:
            raise Unfinished(figure["function"], "it still returns 0")
        print(f"{label + ':':<36}{value:<14{figure['format']}}(you should see {figure['value']})")

    def _load(self, name: str) -> dict[str, Array]:
        if not (self.folder / name).exists():
            raise Ex8Error(
                f"{self.folder / name} is missing. Unzip the whole handout, and open the notebook inside it."
            )
        with (self.folder / name).open("rb") as file:
            return dict(loadmat(file))


def _frozen(array: Array, dtype: type = np.float64) -> Array:
    """Read-only, or one slip such as `X -= mu` would spoil every later result, even after it is put right."""
    array = np.ascontiguousarray(array, dtype)
    array.flags.writeable = False
    return array


def load(download: bool = False) -> Dataset:
    """Choose the data set, and say which. The classic one is fetched first, if the student or the course asks."""
    folder, config = home() / "Data", home() / FILE_NAME
    wanted = (config.exists() and load_config(config).fetch_data) or download
    if wanted and not os.environ.get("NBGRADER_EXECUTION") and not all(intact(folder / name) for name in CHECKSUMS):
        try:
            fetch() if wanted is True else fetch(wanted)
        except (Ex8Error, OSError) as problem:
            print(problem)
    lacking = [name for name in CHECKSUMS if not intact(folder / name)]
    data = Dataset("practice", folder / "practice") if lacking else Dataset("classic", folder)
    if lacking and any((folder / name).exists() for name in CHECKSUMS):
        print(f"Some classic files are missing or altered: {', '.join(lacking)}.")
    print(f"Using {DESCRIPTIONS[data.name]}.")
    return data


def huge_ratings(num_movies: int, num_users: int, count: int) -> tuple[Array, Array, Array]:
    """Simulated: a movie, a user and a rating for each of about `count` pairs, in no order. The ratings centre on 0."""
    random = np.random.RandomState(0)
    X, Theta = random.standard_normal((num_movies, 2)), random.standard_normal((num_users, 2))
    pairs = (num_movies * random.rand(count) ** 4).astype(np.int64) * num_users + random.randint(num_users, size=count)
    movies, users = np.divmod(random.permutation(np.unique(pairs)), num_users)
    return movies, users, 0.7 * np.einsum("ij,ij->i", X[movies], Theta[users]) + random.normal(0, 0.3, len(users))


def read_titles(path: Path) -> list[str]:
    with path.open(encoding="latin-1") as lines:
        return [line.strip().partition(" ")[2] for line in lines if line.strip()]
