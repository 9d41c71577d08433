"""utils.py, and finding films by title."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.contour import ContourSet
from scipy.stats import multivariate_normal

import utils
from ex8.errors import Ex8Error
from ex8_exercise.helpers.datasets import read_titles
from ex8_exercise.helpers.titles import Catalogue
from tests.support import COFI, define, edited

FILMS = Catalogue(utils.loadMovieList())


@given(st.integers(0, 1000), st.integers(1, 6))
def test_densities_agree_with_scipy(seed, n):
    X = np.random.RandomState(seed).normal(3, 2, (20, n))
    mu, covariance = X.mean(axis=0), np.atleast_2d(np.cov(X.T))
    for given_as, meant in ((covariance, covariance), (np.diag(covariance), np.diag(np.diag(covariance)))):
        assert np.allclose(utils.multivariateGaussian(X, mu, given_as), multivariate_normal(mu, meant).pdf(X), 1e-8, 0)


def test_log_densities_do_not_underflow():
    assert utils.logMultivariateGaussian(np.zeros((1, 2000)), np.zeros(2000), np.ones(2000)) == pytest.approx(
        -1837.877066
    )


def test_normalising_takes_uint8_and_ignores_what_is_unrated():
    Y, R = np.array([[200, 100, 9], [5, 5, 5]], np.uint8), np.array([[1, 1, 0], [0, 0, 0]], np.uint8)
    Ynorm, Ymean = utils.normalizeRatings(Y, R)
    assert Ynorm.tolist() == [[50, -50, 0], [0, 0, 0]] and Ymean.tolist() == [150, 0]


def test_the_gradient_check_gives_a_verdict(capsys):
    utils.checkCostFunction(define(COFI)["cofiCostFunc"], 1.5)
    assert "gradient agrees" in capsys.readouterr().out
    utils.checkCostFunction(define(edited(COFI, " + lambda_ * X", ""))["cofiCostFunc"], 1.5)
    assert "does NOT agree" in capsys.readouterr().out


def test_the_fit_is_drawn_on_the_current_axes_and_ranged_to_the_data():
    from matplotlib import pyplot as plt

    plt.switch_backend("agg")
    X = np.random.RandomState(0).normal(1000, 1, (50, 2))
    figure, ax = plt.subplots()
    utils.visualizeFit(X, X.mean(axis=0), X.var(axis=0))
    assert 990 < ax.get_xlim()[0] < X[:, 0].min()
    [contours] = [drawn for drawn in ax.collections if isinstance(drawn, ContourSet)]
    rings = [path.vertices for path in contours.get_paths() if len(path.vertices)]
    radii = [np.linalg.norm((ring - X.mean(axis=0)) / X.std(axis=0), axis=1) for ring in rings]
    assert len(radii) >= 3 and all(np.ptp(radius) < 0.02 * radius.mean() for radius in radii)
    plt.close(figure)


def test_a_stubs_zeros_name_the_function_to_finish():
    for helper in (utils.multivariateGaussian, utils.visualizeFit):
        with pytest.raises(Ex8Error, match="Finish estimateGaussian"):
            helper(np.eye(2), np.zeros(2), np.zeros(2))
    with pytest.raises(Ex8Error, match="Finish cofiCostFunc"):
        utils.checkCostFunction(lambda params, *_: (0, 0 * params))


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("the godfather", "Godfather, The (1972)"),
        ("GODFATHER", "Godfather, The (1972)"),
        ("The Godfather Part II", "Godfather: Part II, The (1974)"),
        ("les miserables", "Misérables, Les (1998)"),
        (" leon ", "Léon (1994)"),
        ("Das Boot", "Boot, Das (1981)"),
        ("alien", "Alien (1979)"),
        ("Sabrina 1954", "Sabrina (1954)"),
        ("a bugs life", "Bug's Life, A (1998)"),
        ("Withnail and I", "Withnail & I (1987)"),
    ],
)
def test_titles_are_forgiving(typed, title):
    assert FILMS.titles[FILMS.find(typed)] == title


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ({"Sabrina": 3}, r"Sabrina \(1995\)\s+Sabrina \(1954\)"),
        ({"Toy Stroy": 3}, r"nearest are:\s+Toy Story"),
        ({"Terminator 2": 3}, "Judgment Day"),
        ({"Shawshank": 5, "ET": 4}, r"(?s)Shawshank Redemption.*'ET'.*nearest are:\s+E\.T\."),
        ({"Alien": 6}, "from 1 to 5"),
        ({"Alien": "4"}, "from 1 to 5"),
        ({"Alien": 4, "alien": 2}, "rated twice"),
    ],
)
def test_a_doubtful_rating_is_left_out_with_the_choices(ratings, message, capsys):
    stars = FILMS.column(ratings | {"Jaws": 1})
    assert re.search(message, capsys.readouterr().out)
    assert stars[stars > 0].tolist() in ([1], [4, 1], [1, 4])


def test_a_rated_film_is_not_recommended_through_its_duplicate():
    films = Catalogue(["A (1990)", "B (1991)", "A (1990)", "B (1991)"])
    assert films.best(np.array([1, 2, 9, 3]), skip=films.column({"A (1990)": 5}) > 0) == [3]


def test_every_classic_title_finds_itself(classic):
    films = Catalogue(read_titles(classic / "movie_ids.txt"))
    assert len(films.titles) == 1682
    assert [films.titles[films.find(title)] for title in films.titles] == list(films.titles)
