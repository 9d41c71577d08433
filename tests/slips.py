"""Wrong answers to ex8's own exercise. Each slip is made in two unlike ways."""

from tests.support import COFI, GAUSSIAN, RIGHT, edited

LOOPS = RIGHT["cofi-loops"]
NO_HALF = [edited(COFI, "E ** 2) / 2", "E ** 2)"), edited(LOOPS, "0.5 * error ** 2", "error ** 2")]
NO_MASK = [edited(COFI, " - Y) * R", " - Y)"), edited(LOOPS, "R[i, j] == 1", "True")]
WHOLE_PENALTY = [edited(COFI, "lambda_ / 2", "lambda_"), edited(LOOPS, "0.5 * lambda_", "lambda_")]
GRADIENT_SIGN = [edited(COFI, "E @ Theta +", "-E @ Theta +"), edited(LOOPS, "X_grad[i] +=", "X_grad[i] -=")]
NO_HALF_AND_SIGN = edited(NO_HALF[0], "E @ Theta +", "-E @ Theta +")
SAMPLE_VARIANCE = [
    edited(GAUSSIAN, "** 2, axis=0) / m", "** 2, axis=0) / (m - 1)"),
    "def estimateGaussian(X):\n    return X.mean(0), X.var(0, ddof=1)\n",
]
