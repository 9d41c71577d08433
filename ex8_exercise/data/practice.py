"""Simulates the practice data, in the classic files' layout. The titles are real; no number is."""

import io
from pathlib import Path

import numpy as np
from numpy.random import RandomState
from scipy.io import savemat

from ex8.parts import Array

SEED = 8
USERS = 600
FILMS = Path(__file__).with_name("films.txt")


def practice_files() -> dict[str, bytes]:
    titles, groups, ranks = _films()
    Y, R, X, Theta = _ratings(RandomState(SEED), groups, ranks)
    sizes = {"num_users": USERS, "num_movies": len(titles), "num_features": X.shape[1]}
    return {
        "ex8data1.mat": _mat(_two_features(RandomState(SEED))),
        "ex8data2.mat": _mat(_eleven_features(RandomState(SEED))),
        "ex8_movies.mat": _mat({"Y": Y.astype(np.uint8), "R": R.astype(np.uint8)}),
        "ex8_movieParams.mat": _mat({"X": X, "Theta": Theta} | {name: np.array(size) for name, size in sizes.items()}),
        "movie_ids.txt": "".join(f"{number} {title}\n" for number, title in enumerate(titles, 1)).encode("latin-1"),
    }


def _mat(arrays: dict[str, Array]) -> bytes:
    file = io.BytesIO()
    savemat(file, {name: array.round(4) for name, array in arrays.items()}, do_compression=True, oned_as="column")
    # The header's free text would hold the date.
    return b"MATLAB 5.0 MAT-file, simulated practice data for ex8".ljust(116) + file.getvalue()[116:]


def _labelled(random: RandomState, train: Array, normal: Array, anomalous: Array) -> dict[str, Array]:
    order = random.permutation(len(normal) + len(anomalous))
    labels = np.repeat(np.array([0, 1], np.uint8), [len(normal), len(anomalous)])
    return {"X": random.permutation(train), "Xval": np.vstack([normal, anomalous])[order], "yval": labels[order]}


def _two_features(random: RandomState) -> dict[str, Array]:
    def servers(offsets: Array) -> Array:
        return np.asarray([18, 24] + offsets * [1.6, 2.1])

    def faults(distances: list[float]) -> Array:
        angles = random.uniform(0, 1) + 2.4 * np.arange(len(distances))
        return servers(np.column_stack([np.cos(angles), np.sin(angles)]) * np.array(distances)[:, None])

    train = np.vstack([servers(random.standard_normal((295, 2))), faults([5.5, 6, 6.5, 7, 7.5])])
    # Two faults hide among the healthy servers, so that no threshold is perfect.
    return _labelled(
        random, train, servers(random.standard_normal((290, 2))), faults([1.4, 2, 5, 5.5, 6, 6, 6.5, 7, 7, 8])
    )


def _eleven_features(random: RandomState) -> dict[str, Array]:
    """The features share a load, so a full covariance matrix has something to find."""
    centre, spread = random.uniform(20, 60, 11), random.uniform(3, 9, 11)

    def servers(count: int, noise: float) -> Array:
        return np.asarray(
            centre + spread * (0.7 * random.standard_normal((count, 1)) + noise * random.standard_normal((count, 11)))
        )

    return _labelled(random, np.vstack([servers(990, 0.7), servers(10, 2)]), servers(180, 0.7), servers(20, 2))


def _films() -> tuple[list[str], Array, Array]:
    """Titles from the best known down, with each one's taste group and its rank there."""
    films: list[tuple[int, int, str]] = []
    for group, section in enumerate(FILMS.read_text(encoding="utf-8").split("\n[")[1:]):
        titles = [title for line in section.splitlines()[1:] for title in line.split("; ")]
        films += [(rank, group, title) for rank, title in enumerate(titles)]
    ranks, groups, names = zip(*sorted(films), strict=True)
    return list(names), np.array(groups), np.array(ranks)


def _ratings(random: RandomState, groups: Array, ranks: Array) -> tuple[Array, Array, Array, Array]:
    X = 0.1 * random.standard_normal((len(groups), 10))
    X[np.arange(len(groups)), groups] += 1
    Theta = 0.75 * random.standard_normal((USERS, 10))
    liking = X @ Theta.T
    stars = 3.55 + random.normal(0, 0.35, (len(X), 1)) + random.normal(0, 0.35, USERS) + liking
    # Popularity falls with rank, and steeply at the end, where films have one to three ratings.
    popularity = 0.6 * np.exp(-ranks / 12 - np.maximum(ranks - 29, 0) / 3)
    R = random.uniform(size=liking.shape) < popularity[:, None] * random.lognormal(-0.1, 0.45, USERS) * np.exp(
        0.3 * liking
    )
    R[np.arange(len(X)), random.randint(USERS, size=len(X))] = True
    return np.clip(np.rint(stars + random.normal(0, 0.55, liking.shape)), 1, 5) * R, R, X, Theta
