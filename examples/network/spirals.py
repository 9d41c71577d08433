"""Simulated points on three spiral arms, and a plot of them."""

import matplotlib.pyplot as plt
import numpy as np

ARMS = 3


def simulated_points(count, seed):
    """X has a row for each point, and y holds the number of its arm."""
    random = np.random.RandomState(seed)
    y = np.arange(count) % ARMS
    radius = random.uniform(0.2, 2, count)
    angle = 2 * np.pi * y / ARMS + 2 * radius + random.normal(0, 0.25, count)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]), y


def show(X, y, predict=None):
    """Plot the points and, behind them, the class that `predict` gives to each place."""
    _, axes = plt.subplots(figsize=(4.5, 4.5))
    if predict:
        across, up = np.meshgrid(np.linspace(-2.2, 2.2, 200), np.linspace(-2.2, 2.2, 200))
        classes = np.reshape(predict(np.column_stack([across.ravel(), up.ravel()])), across.shape)
        axes.pcolormesh(across, up, classes, alpha=0.2, vmin=0, vmax=ARMS - 1)
    axes.scatter(X[:, 0], X[:, 1], c=y, s=16, edgecolors="black", linewidths=0.3)
    axes.set(title="Simulated points, coloured by class", xlabel="first feature", ylabel="second feature")
    plt.show()
