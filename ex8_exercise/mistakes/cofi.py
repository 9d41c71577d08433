"""Mistakes in cofiCostFunc.

The judge compares the error term and the penalty apart, and the gradient's two blocks apart. So an entry
should change one of the two terms, or say something that is true of both. Combinations need no entry.
"""

import numpy as np

from ex8.judging.key import Mistake, Outputs, Term
from ex8.parts import Array
from ex8_exercise.mistakes.worked import Number, Ratings

MASK = "Only R says what is rated. Where R is 0, the whole error counts for nothing, whatever Y holds there."
ERROR = "An error is the prediction minus the rating."
SUM = "The cost and its gradient are plain sums over the ratings. Nothing is averaged."
SQUARES = "Each error is squared by itself, and then the squares are added up."
ALL = "Every entry of X and of Theta is penalised, once and alike."
LAYOUT = "grad is laid out exactly like params: all of X row by row, then all of Theta row by row."
STRENGTH = "The penalty grows in direct proportion to the argument lambda_."
OUTSIDE_THE_SUMS = f"The penalty stands outside every sum over movies and users. {ALL}"


def _without(A: Array, entries: tuple[slice | int, ...] | int) -> Array:
    A = A.copy()
    A[entries] = 0
    return A


def _read_by_columns(r: Ratings) -> Outputs:
    X = r.X.ravel().reshape(r.X.shape, order="F")
    Theta = r.Theta.ravel().reshape(r.Theta.shape, order="F")
    return Ratings(r.inputs | {"params": np.append(X, Theta)}).outputs()


def _theta_read_first(r: Ratings) -> Outputs:
    return Ratings(r.inputs | {"params": np.roll(r.params, -r.Theta.size)}).outputs()


def _mask_as_row_numbers(r: Ratings) -> Outputs:
    def picked(errors: Array, R: Array, vectors: Array) -> Array:
        return np.einsum("ij,ijk->ik", np.take_along_axis(errors, R, axis=1), vectors[R])

    errors = r.prediction - r.Y
    return r.outputs(
        error=np.sum(errors[r.R] ** 2) / 2,
        X_error=picked(errors, r.R, r.Theta),
        Theta_error=picked(errors.T, r.R.T, r.X),
    )


def _penalty_per_rating(r: Ratings) -> Outputs:
    movie_counts = r.R.sum(axis=1)
    user_counts = r.R.sum(axis=0)
    squares = movie_counts @ r.X**2 + user_counts @ r.Theta**2
    return r.outputs(
        penalty=r.lambda_ / 2 * squares.sum(),
        X_penalty=r.lambda_ * r.X * movie_counts[:, None],
        Theta_penalty=r.lambda_ * r.Theta * user_counts[:, None],
    )


def _stale_errors(r: Ratings) -> Outputs:
    rated_errors = np.append(0, r.E[r.R == 1])  # the 0 stands until the first rating
    ratings_so_far = r.R.cumsum().reshape(r.R.shape)
    return r.with_errors(rated_errors[ratings_so_far])


def _blocks_swapped(r: Ratings) -> Outputs:
    X_grad, Theta_grad = r.gradient_blocks()
    return r.with_gradient(np.append(Theta_grad, X_grad))


def _unrolled_by_columns(r: Ratings) -> Outputs:
    X_grad, Theta_grad = r.gradient_blocks()
    return r.with_gradient(np.append(X_grad.T, Theta_grad.T))


MISTAKES: list[Mistake] = [
    # Which entries count
    Mistake(
        "no-mask",
        lambda r: r.with_errors(r.prediction - r.Y),
        "Unrated entries are counted in {where}.",
        MASK,
        "A 0 in Y need not be a rating of zero stars. Your result should stay the same if Y changes where R is 0.",
    ),
    Mistake(
        "masks-prediction-only",
        lambda r: r.with_errors(r.prediction * r.R - r.Y),
        "In {where}, R masks the prediction but Y is not masked.",
        MASK,
        "That works only while Y is 0 wherever R is. Ratings that we hide by changing R alone would leak in.",
    ),
    Mistake(
        "masks-rating-only",
        lambda r: r.with_errors(r.prediction - r.Y * r.R),
        "In {where}, R masks Y but the prediction is not masked.",
        MASK,
    ),
    Mistake(
        "masks-by-nonzero-y",
        lambda r: r.with_errors((r.prediction - r.Y) * (r.Y != 0)),
        "In {where}, Y != 0 is used in place of R to decide what is rated.",
        "A real rating can be 0 once the mean is removed, and Y can hold a number where nothing counts as rated.",
    ),
    Mistake(
        "masks-by-positive-y",
        lambda r: r.with_errors((r.prediction - r.Y) * (r.Y > 0)),
        "In {where}, Y > 0 is used in place of R to decide what is rated.",
        "A real rating can be 0 or negative once the mean is removed. Only R says what is rated.",
    ),
    Mistake(
        "drops-zero-ratings",
        lambda r: r.with_errors(r.E * (r.Y != 0)),
        "Rated entries that equal 0 are left out of {where}.",
        "A real rating can be 0 once the mean is removed. Only R says what is rated.",
    ),
    Mistake(
        "drops-non-positive-ratings",
        lambda r: r.with_errors(r.E * (r.Y > 0)),
        "Rated entries that are 0 or negative are left out of {where}.",
        "A real rating can be 0 or negative once the mean is removed. Only R says what is rated.",
    ),
    Mistake(
        "mask-as-row-numbers",
        _mask_as_row_numbers,
        "In {where}, the 0s and 1s of R are used as row numbers, not as a mask.",
        "An array of integers, used as an index, picks rows by number. Only an array of True and False masks.",
    ),
    Mistake(
        "mask-inverted",
        lambda r: r.with_errors((r.prediction - r.Y) * (1 - r.R)),
        "Only the unrated entries are counted in {where}.",
        "R is 1 where a rating exists, and those are the entries to fit.",
    ),
    Mistake(
        "stops-at-unrated",
        lambda r: r.with_errors(r.E * r.R.cumprod(axis=1)),
        "In {where}, a movie's ratings are counted only up to the first user who has not rated it.",
        "An unrated entry is skipped, and the loop goes on to the next.",
    ),
    Mistake(
        "stale-error",
        _stale_errors,
        "In {where}, each unrated entry is counted with the error of the last rated one before it.",
        "A variable keeps its value from an earlier turn of the loop. An unrated entry should add nothing at all.",
    ),
    # The error itself
    Mistake(
        "rating-subtracted-per-feature",
        lambda r: r.with_errors((r.prediction - r.X.shape[1] * r.Y) * r.R),
        "In {where}, the rating is subtracted once for every feature.",
        "The prediction is the whole sum over features. The rating is subtracted from that, once.",
    ),
    Mistake(
        "errors-whole",
        lambda r: r.with_errors(np.trunc(r.E)),
        "In {where}, the errors have lost their fractions.",
        "An array of integers drops the fraction of whatever is stored in it, and R is such an array.",
    ),
    Mistake(
        "prediction-clipped",
        lambda r: r.with_errors((r.prediction.clip(1, 5) - r.Y) * r.R),
        "In {where}, predictions are clipped to between 1 and 5.",
        "Training uses the raw prediction. Clipping is only for showing it.",
    ),
    Mistake(
        "cost-unsquared",
        lambda r: r.outputs(error=r.E.sum() / 2),
        "The errors are added up without being squared.",
        SQUARES,
    ),
    Mistake(
        "cost-absolute",
        lambda r: r.outputs(error=np.abs(r.E).sum() / 2),
        "The cost adds up the sizes of the errors, not their squares.",
        SQUARES,
    ),
    Mistake(
        "cost-square-of-sum",
        lambda r: r.outputs(error=r.E.sum() ** 2 / 2),
        "The errors are added up first and squared afterwards.",
        SQUARES,
    ),
    Mistake(
        "cost-norm",
        lambda r: r.outputs(error=np.linalg.norm(r.E) / 2),
        "The cost takes the square root of the summed squares.",
        "The formula has the squared norm of the errors.",
    ),
    Mistake(
        "cost-spectral-norm",
        lambda r: r.outputs(error=np.linalg.norm(r.E, 2) ** 2 / 2),
        "The cost uses the matrix 2-norm of the errors, which is not the sum of their squares.",
        SQUARES,
    ),
    Mistake(
        "cost-matrix-square",
        lambda r: r.outputs(error=np.sum(r.E.T @ r.E) / 2),
        "The errors are squared by a matrix product, which also multiplies different errors together.",
        SQUARES,
    ),
    Mistake(
        "averaged-over-ratings",
        lambda r: r.with_errors_scaled(1 / r.R.sum()),
        "The error term of {where} is divided by the number of ratings.",
        SUM,
    ),
    Mistake(
        "averaged-over-entries",
        lambda r: r.with_errors_scaled(1 / r.R.size),
        "The error term of {where} is divided by the number of entries of Y.",
        SUM,
    ),
    Mistake(
        "averaged-over-movies",
        lambda r: r.with_errors_scaled(1 / len(r.X)),
        "The error term of {where} is divided by the number of movies.",
        SUM,
    ),
    Mistake(
        "averaged-over-users",
        lambda r: r.with_errors_scaled(1 / len(r.Theta)),
        "The error term of {where} is divided by the number of users.",
        SUM,
    ),
    Mistake(
        "gradient-of-squared-errors",
        lambda r: r.outputs(X_error=r.E**2 @ r.Theta, Theta_error=(r.E**2).T @ r.X),
        "The errors are squared in {where} too.",
        "Differentiating half a square leaves the error itself.",
    ),
    Mistake(
        "gradient-own-vector",
        lambda r: r.outputs(X_error=r.E.sum(axis=1)[:, None] * r.X, Theta_error=r.E.sum(axis=0)[:, None] * r.Theta),
        "In {where}, each row's errors are multiplied by that row's own vector.",
        "A prediction is a movie's vector times a user's. Differentiating by one leaves the other.",
    ),
    Mistake(
        "gradient-errors-alone",
        lambda r: r.outputs(X_error=r.E.sum(axis=1)[:, None], Theta_error=r.E.sum(axis=0)[:, None]),
        "In {where}, the errors are added up without being multiplied by a vector.",
        "A prediction is a movie's vector times a user's. Differentiating by one leaves the other.",
    ),
    # The layout
    Mistake(
        "gradient-blocks-swapped",
        _blocks_swapped,
        "Theta's block comes first in the gradient, before X's.",
        LAYOUT,
    ),
    Mistake(
        "gradient-column-order",
        _unrolled_by_columns,
        "The entries of {where} are unrolled by columns, not by rows.",
        LAYOUT,
    ),
    # The penalty
    Mistake(
        "no-regularisation",
        lambda r: r.with_lambda(0),
        "Regularisation is missing from {where}: lambda_ makes no difference.",
        "The penalty is added on top of the unregularised result, in the cost and in both blocks of the gradient.",
        unattempted=True,
    ),
    Mistake(
        "theta-not-regularised",
        lambda r: r.outputs(penalty=r.lambda_ / 2 * np.sum(r.X**2)),
        "Theta is not regularised in the cost.",
        ALL,
    ),
    Mistake(
        "skips-first-column",
        lambda r: r.with_penalty_on(_without(r.X, np.s_[:, 0]), _without(r.Theta, np.s_[:, 0])),
        "The first column is left unregularised in {where}, as if it were a bias.",
        f"Unlike linear regression, this model has no bias column. {ALL}",
    ),
    Mistake(
        "skips-first-row",
        lambda r: r.with_penalty_on(_without(r.X, 0), _without(r.Theta, 0)),
        "The first row is left unregularised in {where}.",
        ALL,
    ),
    Mistake(
        "penalty-skips-unrated",
        lambda r: r.with_penalty_on(r.X * r.R.any(axis=1)[:, None], r.Theta * r.R.any(axis=0)[:, None]),
        "Movies or users with no rating are left unregularised in {where}.",
        "R has no part in the penalty. With no ratings, the penalty is all that holds a vector in place.",
    ),
    Mistake(
        "penalty-per-rating",
        _penalty_per_rating,
        "In {where}, a vector's penalty is added once for each of its ratings.",
        f"The penalty stands outside the sum over ratings. {ALL}",
    ),
    Mistake(
        "penalty-per-entry",
        lambda r: r.outputs(
            penalty=r.steps["penalty"] * r.R.size,
            X_penalty=r.lambda_ * r.X * len(r.Theta),
            Theta_penalty=r.lambda_ * r.Theta * len(r.X),
        ),
        "In {where}, the penalty is added again for every pair of a movie and a user.",
        f"The penalty stands outside the sum over ratings. {ALL}",
    ),
    Mistake(
        "penalty-repeated-per-movie",
        lambda r: r.with_lambda(r.lambda_ * len(r.X)),
        "In {where}, the whole penalty is added again for every movie.",
        OUTSIDE_THE_SUMS,
    ),
    Mistake(
        "penalty-repeated-per-user",
        lambda r: r.with_lambda(r.lambda_ * len(r.Theta)),
        "In {where}, the whole penalty is added again for every user.",
        OUTSIDE_THE_SUMS,
    ),
    Mistake(
        "penalty-repeated-per-rating",
        lambda r: r.with_lambda(r.lambda_ * r.R.sum()),
        "In {where}, the whole penalty is added again for every rating.",
        OUTSIDE_THE_SUMS,
    ),
    Mistake(
        "penalty-from-gradient",
        lambda r: r.outputs(X_penalty=r.lambda_ * r.E @ r.Theta, Theta_penalty=r.lambda_ * r.E.T @ r.X),
        "The penalty term of {where} is λ times the gradient, not λ times the parameters.",
        "The penalty depends on the parameters alone, and so does its slope.",
    ),
    Mistake(
        "penalty-brackets",
        lambda r: r.outputs(penalty=r.lambda_ / 2 * np.sum(r.X**2) + np.sum(r.Theta**2)),
        "In the cost, the squares of Theta are added outside the factor λ/2.",
        "Multiplication binds more tightly than addition, and the factor belongs to both sums.",
    ),
    Mistake(
        "penalty-unsquared",
        lambda r: r.outputs(penalty=r.lambda_ / 2 * r.params.sum()),
        "The penalty adds up the parameters without squaring them.",
        "Negative parameters should cost something too.",
    ),
    Mistake(
        "penalty-means",
        lambda r: r.outputs(penalty=r.lambda_ / 2 * (np.mean(r.X**2) + np.mean(r.Theta**2))),
        "The penalty averages the squares in each matrix, where it should add them up.",
        SUM,
    ),
    Mistake(
        "penalty-mean",
        lambda r: r.with_lambda(r.lambda_ / r.params.size),
        "The penalty in {where} is divided by the number of parameters.",
        SUM,
    ),
    Mistake(
        "penalty-square-of-sum",
        lambda r: r.outputs(penalty=r.lambda_ / 2 * (r.X.sum() ** 2 + r.Theta.sum() ** 2)),
        "The penalty adds up the parameters first and squares afterwards.",
        "Each parameter is squared by itself.",
    ),
    Mistake(
        "penalty-norm",
        lambda r: r.outputs(penalty=r.lambda_ / 2 * (np.linalg.norm(r.X) + np.linalg.norm(r.Theta))),
        "The penalty takes the square roots of the summed squares.",
        "The formula has the squared norms.",
    ),
    Mistake(
        "penalty-summed",
        lambda r: r.outputs(X_penalty=r.lambda_ * r.X.sum(), Theta_penalty=r.lambda_ * r.Theta.sum()),
        "Every entry of {where} gets the same penalty, a sum over the whole matrix.",
        "Only one square in the penalty depends on any given parameter.",
    ),
    Mistake(
        "penalty-squared",
        lambda r: r.outputs(X_penalty=r.lambda_ * r.X**2, Theta_penalty=r.lambda_ * r.Theta**2),
        "The penalty term of {where} still squares the parameters.",
        "Differentiating half a square leaves the parameter itself.",
    ),
    Mistake(
        "lambda-fixed",
        lambda r: r.with_lambda(1.5 if r.lambda_ else 0),
        "The penalty in {where} uses 1.5, whatever lambda_ is.",
        STRENGTH,
    ),
    Mistake(
        "lambda-ignored",
        lambda r: r.with_lambda(1 if r.lambda_ else 0),
        "The penalty in {where} uses one fixed strength, whatever lambda_ is.",
        STRENGTH,
    ),
    Mistake(
        "lambda-left-out",
        lambda r: r.with_lambda(1),
        "The penalty in {where} is never multiplied by lambda_, so it is there even at λ = 0.",
        STRENGTH,
    ),
    Mistake(
        "lambda-always-fixed",
        lambda r: r.with_lambda(1.5),
        "The penalty in {where} uses 1.5 in place of lambda_, so it is there even at λ = 0.",
        STRENGTH,
    ),
    Mistake(
        "lambda-whole",
        lambda r: r.with_lambda(int(r.lambda_)),
        "The penalty in {where} drops the fraction of lambda_.",
        STRENGTH,
    ),
    Mistake(
        "penalty-over-ratings",
        lambda r: r.with_lambda(r.lambda_ / r.R.sum()),
        "The penalty in {where} is divided by the number of ratings.",
        SUM,
    ),
    Mistake(
        "penalty-over-movies",
        lambda r: r.with_lambda(r.lambda_ / len(r.X)),
        "The penalty in {where} is divided by the number of movies.",
        SUM,
    ),
    Mistake(
        "penalty-over-users",
        lambda r: r.with_lambda(r.lambda_ / len(r.Theta)),
        "The penalty in {where} is divided by the number of users.",
        SUM,
    ),
    # Last, because these change both terms, and their penalties alone can look right or like the ones above
    Mistake(
        "params-read-by-columns",
        _read_by_columns,
        "params is read into X and Theta by columns, not by rows.",
        "Keep the stub's own unrolling.",
    ),
    Mistake(
        "params-theta-first",
        _theta_read_first,
        "Theta is read from the start of params, where X is.",
        "Keep the stub's own unrolling.",
    ),
]


def _only(r: Ratings, **steps: Number) -> Outputs:
    """J and grad with these steps, and every other step 0."""
    zeros = dict.fromkeys(r.steps, 0.0)
    return r.outputs(**(zeros | steps))


# The addends that a wrong result is fitted with when no mistake matches it.
TERMS = [
    Term("The error term", lambda r: r.with_lambda(0)),
    Term("The penalty on X", lambda r: _only(r, **r.penalties(r.X, 0 * r.Theta, r.lambda_))),
    Term("The penalty on Theta", lambda r: _only(r, **r.penalties(0 * r.X, r.Theta, r.lambda_))),
    Term("A penalty on X that ignores λ", lambda r: _only(r, **r.penalties(r.X, 0 * r.Theta, 1)), stray=True),
    Term("A penalty on Theta that ignores λ", lambda r: _only(r, **r.penalties(0 * r.X, r.Theta, 1)), stray=True),
    Term("λ times the error term", lambda r: _only(r, **r.scaled_errors(r.lambda_)), stray=True),
    Term("A constant", lambda r: _only(r, error=1, X_error=1, Theta_error=1), stray=True),
    Term(
        "A bare multiple of λ",
        lambda r: _only(r, error=r.lambda_, X_error=r.lambda_, Theta_error=r.lambda_),
        stray=True,
    ),
]
