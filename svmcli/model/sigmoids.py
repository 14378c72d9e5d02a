"""Platt's sigmoid, p = 1 / (1 + exp(-(slope · score + intercept))), and the optimiser behind it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from svmcli.arrays import Floats, Mask

FLATTEST = 1e-3  # a slope stays positive, so that probabilities never run against the scores

Objective = Callable[[Floats], tuple[float, Floats, Floats]]


def log_sigmoid(values: Floats) -> Floats:
    return np.minimum(values, 0) - np.log1p(np.exp(-np.abs(values)))


def fit_sigmoid(
    scores: Floats,
    positive: Mask,
    weights: Floats,
    prior: tuple[Floats, Floats] | None = None,
) -> Floats:
    """Slope and intercept. `prior` is their expected values, and how firmly each is held there."""
    centre, firmness = prior or (np.array([1.0, 0.0]), np.full(2, 1e-9))
    count = positive.sum()
    # Platt's targets stop short of 0 and 1, which keeps the slope finite for separable scores.
    targets = np.where(positive, (count + 1) / (count + 2), 1 / (len(scores) - count + 2))
    design = np.stack([scores, np.ones(len(scores))])

    def objective(parameters: Floats) -> tuple[float, Floats, Floats]:
        logits, offset = parameters @ design, parameters - centre
        logs = log_sigmoid(logits)
        chances = np.exp(logs)
        return (
            weights @ ((1 - targets) * logits - logs) + firmness @ offset**2 / 2,
            design @ (weights * (chances - targets)) + firmness * offset,
            design * (weights * chances * (1 - chances)) @ design.T + np.diag(firmness),
        )

    return minimise(objective, centre, np.array([FLATTEST, -np.inf]))


def minimise(objective: Objective, start: Floats, lowest: Floats) -> Floats:
    """Projected Newton's method, for a convex function of a few bounded parameters.

    Importing `scipy.optimize` would take longer than training a small model.
    """
    point = start
    value, gradient, hessian = objective(point)
    for _ in range(100):
        free = (point > lowest) | (gradient < 0)
        step = np.zeros(len(point))
        curvature = hessian[np.ix_(free, free)] + 1e-10 * np.eye(free.sum())
        step[free] = np.linalg.solve(curvature, -gradient[free])
        if -gradient @ step <= 1e-10 * (1 + abs(value)):
            break
        for length in 0.5 ** np.arange(50):
            trial = np.maximum(point + length * step, lowest)
            if (found := objective(trial))[0] < value:
                point, (value, gradient, hessian) = trial, found
                break
        else:
            break
    return point
