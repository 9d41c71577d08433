"""What students are given."""

import numpy as np


def predict(X, theta):
    return np.dot(X, theta)
