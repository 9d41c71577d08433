"""The notebook's data: the classic files if they have been fetched, the simulated practice set if not."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from ex8.config import home
from ex8.errors import Ex8Error, Unfinished
from ex8.parts import Array
from ex8_exercise.helpers.classic import CHECKSUMS, intact

FIGURES = Path(__file__).with_name("figures.json")
DESCRIPTIONS = {
    "classic": "the classic data. The ratings are MovieLens 100K, by GroupLens Research",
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


def load() -> Dataset:
    """Choose the data set, and say which."""
    folder = home() / "Data"
    lacking = [name for name in CHECKSUMS if not intact(folder / name)]
    data = Dataset("practice", folder / "practice") if lacking else Dataset("classic", folder)
    if lacking and any((folder / name).exists() for name in CHECKSUMS):
        print(f"Some classic files are missing or altered: {', '.join(lacking)}.")
    print(f"Using {DESCRIPTIONS[data.name]}.")
    return data


def read_titles(path: Path) -> list[str]:
    with path.open(encoding="latin-1") as lines:
        return [line.strip().partition(" ")[2] for line in lines if line.strip()]
