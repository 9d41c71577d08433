"""Mistakes in parts 7 to 10."""

import numpy as np

from ex8.judging.key import Mistake, Term

ONE_MODEL = "One model, fitted on Xtrain, scores both of the other sets. Only then does a threshold carry over."

# Flags say little about how they came about, so these causes say only what the flags are like.
DETECT = [
    Mistake(
        "flags-reversed",
        lambda d: (1 - d.outputs()[0],),
        "The flags are the wrong way round: the normal examples are flagged.",
        "An anomaly has a low density, and a large distance from the mean.",
    ),
    Mistake(
        "flags-for-validation",
        lambda d: (d.yval.astype(float),),
        "The flags are those of Xval, not of Xtest.",
        "The validation set only chooses the threshold.",
    ),
    Mistake(
        "scales-ignored",
        lambda d: d.outputs(sigma2=1),
        "The flags are those that come from measuring every feature in the same unit.",
        "A step that is nothing to a wide feature can be an alarm in a narrow one. Each has its own variance.",
    ),
    Mistake(
        "test-set-fitted",
        lambda d: d.outputs(test_fit={"mu": d.Xtest.mean(axis=0), "sigma2": d.Xtest.var(axis=0)}),
        "The flags are those that come from scoring Xtest with a Gaussian of its own.",
        ONE_MODEL,
    ),
]

EACH_USER = "Each user who likes something gets their own share, and each share counts once in the average."
RATED = "A film that the user has rated must not take a place in the top k, whatever the other scores are."
RECALL = [
    Mistake(
        "rated-films-ranked",
        lambda r: r.outputs(r.hits(r.scores)),
        "Films that are already rated are ranked too.",
        RATED,
    ),
    Mistake(
        "rated-films-zeroed",
        lambda r: r.outputs(r.hits(r.scores * (1 - r.R_train))),
        "Films that are already rated get the score 0, which beats every negative score.",
        RATED,
    ),
    Mistake(
        "lowest-first",
        lambda r: r.outputs(r.hits(np.where(r.R_train, -np.inf, -r.scores))),
        "The top k holds the lowest scores, not the highest.",
        "Sorting puts the smallest first.",
    ),
    Mistake(
        "precision",
        lambda r: r.outputs(out_of=r.k),
        "The hits are divided by k, which gives precision.",
        "Recall asks what share of the user's liked films was found.",
    ),
    Mistake(
        "out-of-the-reachable",
        lambda r: r.outputs(out_of=np.minimum(r.likes, r.k)),
        "The hits are divided by k when a user likes more than k films.",
        "The share is of all their liked films, even if the list cannot hold them all.",
    ),
    Mistake("pooled", lambda r: (r.hits().sum() / r.likes.sum(),), "All users' hits and likes are pooled.", EACH_USER),
    Mistake(
        "averaged-over-everyone",
        lambda r: (r.outputs()[0] * np.mean(r.likes > 0),),
        "Users who like no film count as 0 in the average.",
        EACH_USER,
    ),
]

ONLY_R = "Only r says what is rated. An unrated film has no error, so it has no say in theta."
PENALTY = "The slope of the penalty along an entry of theta is λ times that entry alone."
FOLD = [
    Mistake("r-ignored", lambda f: f.outputs(r=1), "Every film counts, rated or not.", ONLY_R),
    Mistake("unrated-as-zero", lambda f: f.outputs(r=1, y=f.y * f.r), "Unrated films count as rated 0.", ONLY_R),
    Mistake("y-as-mask", lambda f: f.outputs(r=f.y != 0), "A film counts wherever y is not 0.", ONLY_R),
    Mistake(
        "r-as-index",
        lambda f: f.outputs(r=np.bincount(f.r, minlength=len(f.r))),
        "The 0s and 1s of r are taken as row numbers, so only the first two films count.",
        "An array of integers picks rows by number. Only an array of True and False acts as a mask.",
    ),
    Mistake("no-penalty", lambda f: f.outputs(penalty=0), "lambda_ makes no difference to theta.", PENALTY),
    Mistake(
        "penalty-everywhere",
        lambda f: f.outputs(penalty=f.lambda_),
        "λ is added to every entry of a matrix, not just to its diagonal.",
        PENALTY,
    ),
    Mistake(
        "penalty-half",
        lambda f: f.outputs(penalty=f.lambda_ / 2 * np.eye(f.n)),
        "The penalty is half as strong as it should be, beside the errors.",
        PENALTY,
    ),
    Mistake(
        "penalty-twice",
        lambda f: f.outputs(penalty=f.lambda_ * 2 * np.eye(f.n)),
        "The penalty is twice as strong as it should be, beside the errors.",
        PENALTY,
    ),
]

SPARSE = [
    Mistake(
        "repeats-overwrite",
        lambda s: s.outputs(adds_up=False),
        "In {where}, a movie or a user with several ratings keeps only the last one's share.",
        "`A[rows] += B` reads A once and writes each row once, so a row that is listed twice is not added to twice.",
        "A loop adds them all up. So do NumPy's add.at, its bincount with weights, and a sparse matrix.",
    ),
    Mistake(
        "penalty-for-each-rating",
        lambda s: s.with_penalty_for_each_rating(),
        "In {where}, a vector's penalty is added once for each of its ratings.",
        "Every parameter is penalised exactly once, whether it has many ratings or none.",
    ),
    Mistake(
        "zero-ratings-dropped",
        lambda s: s.outputs(s.errors * (s.ratings != 0)),
        "A rating of 0 is left out of {where}.",
        "Everything in the list is a real rating.",
    ),
]
SPARSE_TERMS = [
    Term("The error term", lambda s: s.outputs(lambda_=0)),
    Term("The penalty", lambda s: s.outputs(0 * s.errors)),
]
