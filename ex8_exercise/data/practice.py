"""Simulates the practice data, in the classic files' layout. The titles are real; no number is."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from scipy.io import savemat

from ex8.parts import Array

SEED = 8
USERS = 600
FILMS = Path(__file__).with_name("films.txt")


class Film(NamedTuple):
    """A title of films.txt. Films sort from the best known down."""

    rank: int  # within its group
    group: int  # of films that suit the same taste
    title: str


def practice_files() -> dict[str, bytes]:
    """The contents of the five files, by name. They are the same on every run."""
    films = _films()
    Y, R, X, Theta = _ratings(RandomState(SEED), films)
    pretrained = {
        "X": X,
        "Theta": Theta,
        "num_users": np.array(USERS),
        "num_movies": np.array(len(films)),
        "num_features": np.array(X.shape[1]),
    }
    lines = [f"{number} {film.title}\n" for number, film in enumerate(films, 1)]
    return {
        "ex8data1.mat": _mat(_two_features(RandomState(SEED))),
        "ex8data2.mat": _mat(_eleven_features(RandomState(SEED))),
        "ex8_movies.mat": _mat({"Y": Y.astype(np.uint8), "R": R.astype(np.uint8)}),
        "ex8_movieParams.mat": _mat(pretrained),
        "movie_ids.txt": "".join(lines).encode("latin-1"),
    }


def _mat(arrays: dict[str, Array]) -> bytes:
    rounded = {name: array.round(4) for name, array in arrays.items()}
    file = io.BytesIO()
    savemat(file, rounded, do_compression=True, oned_as="column")
    # The header's free text would hold the date.
    header = b"MATLAB 5.0 MAT-file, simulated practice data for ex8".ljust(116)
    return header + file.getvalue()[len(header) :]


def _labelled(random: RandomState, train: Array, normal: Array, anomalous: Array) -> dict[str, Array]:
    Xval = np.vstack([normal, anomalous])
    yval = np.zeros(len(Xval), np.uint8)
    yval[len(normal) :] = 1
    order = random.permutation(len(Xval))
    return {"X": random.permutation(train), "Xval": Xval[order], "yval": yval[order]}


def _two_features(random: RandomState) -> dict[str, Array]:
    def servers(offsets: Array) -> Array:
        return np.asarray([18, 24] + offsets * [1.6, 2.1])

    def faults(distances: list[float]) -> Array:
        angles = random.uniform(0, 1) + 2.4 * np.arange(len(distances))
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        return servers(directions * np.array(distances)[:, None])

    healthy = servers(random.standard_normal((295, 2)))
    train = np.vstack([healthy, faults([5.5, 6, 6.5, 7, 7.5])])
    normal = servers(random.standard_normal((290, 2)))
    # Two faults hide among the healthy servers, so that no threshold is perfect.
    anomalous = faults([1.4, 2, 5, 5.5, 6, 6, 6.5, 7, 7, 8])
    return _labelled(random, train, normal, anomalous)


def _eleven_features(random: RandomState) -> dict[str, Array]:
    """The features share a load, so a full covariance matrix has something to find."""
    centre = random.uniform(20, 60, 11)
    spread = random.uniform(3, 9, 11)

    def servers(count: int, noise: float) -> Array:
        load = 0.7 * random.standard_normal((count, 1))
        jitter = noise * random.standard_normal((count, 11))
        return np.asarray(centre + spread * (load + jitter))

    train = np.vstack([servers(990, noise=0.7), servers(10, noise=2)])
    normal = servers(180, noise=0.7)
    anomalous = servers(20, noise=2)
    return _labelled(random, train, normal, anomalous)


def _films() -> list[Film]:
    """Each group in the file has a [heading], then lines of titles with semicolons between them."""
    films = []
    _, *sections = FILMS.read_text(encoding="utf-8").split("\n[")
    for group, section in enumerate(sections):
        titles = []
        for line in section.splitlines()[1:]:
            titles += line.split("; ")
        for rank, title in enumerate(titles):
            films.append(Film(rank, group, title))
    return sorted(films)


def _ratings(random: RandomState, films: list[Film]) -> tuple[Array, Array, Array, Array]:
    """Y and R, and the X and Theta that they were made from."""
    X = 0.1 * random.standard_normal((len(films), 10))
    for row, film in enumerate(films):
        X[row, film.group] += 1
    Theta = 0.75 * random.standard_normal((USERS, 10))
    liking = X @ Theta.T
    quality = random.normal(0, 0.35, (len(films), 1))
    generosity = random.normal(0, 0.35, USERS)
    stars = 3.55 + quality + generosity + liking

    R = _who_rated(random, films, liking)
    noise = random.normal(0, 0.55, liking.shape)
    Y = np.clip(np.rint(stars + noise), 1, 5) * R
    return Y, R, X, Theta


def _who_rated(random: RandomState, films: list[Film], liking: Array) -> Array:
    ranks = np.array([film.rank for film in films])
    # Popularity falls with rank, and steeply at the end, where films have one to three ratings.
    popularity = 0.6 * np.exp(-ranks / 12 - np.maximum(ranks - 29, 0) / 3)
    draws = random.uniform(size=liking.shape)
    keenness = random.lognormal(-0.1, 0.45, USERS)
    chances = popularity[:, None] * keenness * np.exp(0.3 * liking)
    R = draws < chances
    # Every film has at least one rating.
    sure_raters = random.randint(USERS, size=len(films))
    R[np.arange(len(films)), sure_raters] = True
    return R
