"""From decision values to probabilities, fitted on records that the machines did not train on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Floats, Indices, spans
from svmcli.model.schemes import Scheme
from svmcli.model.sigmoids import FLATTEST, fit_sigmoid, log_sigmoid, minimise

FEW_RECORDS = 10  # in a class

_UNFITTED = np.array([2.0, 0.0])  # a record on the margin gets 0.88
_SIGMOIDS_ALONE = np.array([1.0, FLATTEST, 0.0, 0.0])
_TOWARDS_SHARED = np.array([1.0, 1.0])


@dataclass(frozen=True)
class Calibration:
    """A sigmoid for each machine (two classes, or pairs) or for each class (the other schemes).

    Classes' sigmoids are combined by a softmax of `blend` times their log-probabilities and their
    scores. The scores' part is a temperature, which may fall past the margin and the boundary.
    """

    sigmoids: Floats  # slopes, then intercepts
    blend: Floats

    @classmethod
    def unfitted(cls, scheme: Scheme) -> Calibration:
        return cls(np.tile(_UNFITTED[:, None], sigmoid_count(scheme)), _SIGMOIDS_ALONE)

    @classmethod
    def fit(
        cls, scheme: Scheme, decisions: Floats, targets: Indices, weights: Floats
    ) -> Calibration:
        weights = weights / weights.mean()
        sizes = np.sort(np.bincount(targets, minlength=len(scheme.code)))
        few = sizes[(len(sizes) - 1) // 2] < FEW_RECORDS
        if scheme.name == "binary" or scheme.pairwise:
            return cls(_fit_sigmoids(decisions, scheme.code[targets], weights, few), np.empty(0))
        scores = scheme.class_scores(decisions)
        sides = np.where(targets[:, None] == np.arange(scores.shape[1]), 1, -1)
        sigmoids = _fit_sigmoids(scores, sides, weights, few)
        return cls(sigmoids, _fit_blend(_evidence(sigmoids, scores), targets, weights))

    def probabilities(self, scheme: Scheme, decisions: Floats) -> Floats:
        slopes, intercepts = self.sigmoids
        if scheme.name == "binary":
            return np.exp(log_sigmoid((slopes * decisions + intercepts) * [-1, 1]))
        if scheme.pairwise:
            return _couple(np.exp(log_sigmoid(slopes * decisions + intercepts)), len(scheme.code))
        evidence = _evidence(self.sigmoids, scheme.class_scores(decisions))
        return np.exp(_log_softmax(np.tensordot(self.blend, evidence, 1)))


def sigmoid_count(scheme: Scheme) -> int:
    return scheme.code.shape[1 if scheme.pairwise or scheme.name == "binary" else 0]


def _fit_sigmoids(scores: Floats, sides: Indices, weights: Floats, few: bool) -> Floats:
    """One for each column, drawn towards one for all, which is what a rare class goes by.

    A few records cannot show that a boundary is misplaced, so they set only one common slope.
    """
    known = sides != 0
    everyone = np.broadcast_to(weights[:, None], scores.shape)
    prior = (_UNFITTED, np.array([0.25, 1e12])) if few else None
    shared = fit_sigmoid(scores[known], sides[known] > 0, everyone[known], prior)
    if few or scores.shape[1] == 1:
        return np.tile(shared[:, None], scores.shape[1])
    prior = shared, _TOWARDS_SHARED
    sigmoids = [
        fit_sigmoid(scores[rows, column], sides[rows, column] > 0, weights[rows], prior)
        for column, rows in enumerate(known.T)
    ]
    return np.stack(sigmoids, axis=1)


def _evidence(sigmoids: Floats, scores: Floats) -> Floats:
    logs = log_sigmoid(sigmoids[0] * scores + sigmoids[1])
    return np.stack([logs, scores, np.maximum(scores, -1), np.maximum(scores, 0)])


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _fit_blend(evidence: Floats, targets: Indices, weights: Floats) -> Floats:
    records = np.arange(len(targets))
    observed = evidence[:, records, targets] @ weights

    def objective(blend: Floats) -> tuple[float, Floats, Floats]:
        logs = _log_softmax(np.tensordot(blend, evidence, 1))
        weighted = evidence * np.exp(logs)
        expected = weighted.sum(axis=2)
        moments = np.tensordot(weighted * weights[:, None], evidence, ([1, 2], [1, 2]))
        # The pull towards the sigmoids alone keeps the blend finite when every record is right.
        offset = blend - _SIGMOIDS_ALONE
        return (
            offset @ offset / 2 - weights @ logs[records, targets],
            offset + expected @ weights - observed,
            np.eye(len(blend)) + moments - expected * weights @ expected.T,
        )

    return minimise(objective, _SIGMOIDS_ALONE, np.array([0, FLATTEST, 0, 0]))


def _couple(wins: Floats, classes: int) -> Floats:
    """The p that minimises Σ (r_ji p_i - r_ij p_j)², for pairwise r (Wu, Lin and Weng, 2004)."""
    first, second = np.triu_indices(classes, 1)
    diagonal = np.arange(classes)
    result = np.empty((len(wins), classes))
    for span in spans(len(wins), 1 + (1 << 21) // classes**2):
        beats = np.zeros((len(wins[span]), classes, classes))
        beats[:, first, second] = np.clip(wins[span], 1e-7, 1 - 1e-7)
        beats[:, second, first] = 1 - beats[:, first, second]
        quadratic = -beats * beats.transpose(0, 2, 1)
        quadratic[:, diagonal, diagonal] = (beats**2).sum(axis=1)
        # On Σp = 1, adding a constant to every entry moves nothing, and makes the matrix regular.
        solved = np.linalg.solve(quadratic + 1, np.ones((len(beats), classes, 1)))[:, :, 0]
        result[span] = np.maximum(solved, 1e-15)
    return result / result.sum(axis=1, keepdims=True)
