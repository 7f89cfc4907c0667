"""Clustering of a few hundred points."""

import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray
from popout.features.odds import gaussian

ROUNDS = 25
DAMPING = 0.5


def _moments(points: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and the covariance for each row of `weights`."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    means = shares @ points
    offsets = points - means[:, None]
    return means, (offsets.transpose(0, 2, 1) * shares[:, None]) @ offsets


def principal_splits(points: FloatArray, weights: FloatArray, count: int) -> BoolArray:
    """The members of at most `count` clusters, a row each (Orchard and Bouman 1991).

    The cluster with the most scatter along one axis is cut across that axis, again and again.
    """

    def cuts(members: BoolArray) -> list[tuple[float, BoolArray, BoolArray]]:
        means, covariances = _moments(points, members * weights)
        variances, axes = np.linalg.eigh(covariances)
        beyond = ((points - means[:, None]) @ axes[..., -1:])[..., 0] > 0
        halves = np.stack([members & beyond, members & ~beyond], axis=1)
        scatters = variances[:, -1] * (members @ weights) * (halves.sum(axis=2).min(axis=1) > 0)
        return list(zip(scatters, members, halves, strict=True))

    clusters = cuts(np.ones((1, len(points)), bool))
    while len(clusters) < count:
        clusters.sort(key=lambda cluster: cluster[0])
        if clusters[-1][0] <= 0:
            break
        halves = clusters.pop()[2]
        clusters += cuts(halves)
    return np.array([members for _, members, _ in clusters])


def mixture_posteriors(
    points: FloatArray, weights: FloatArray, members: BoolArray, blur: float
) -> FloatArray:
    """How much each point belongs to a Gaussian fitted to each row of `members`, a row a point.

    `blur` is the deviation of the points themselves, which keeps every Gaussian proper.
    """
    means, covariances = _moments(points, members * weights)
    covariances += blur**2 * np.eye(points.shape[1], dtype=np.float32)
    offsets = points - means[:, None]
    costs = (offsets @ np.linalg.inv(covariances) * offsets).sum(axis=2).T
    costs += np.log(np.linalg.det(covariances)) - 2 * np.log(members @ weights)
    odds = gaussian(costs - costs.min(axis=1, keepdims=True), 1)
    return odds / odds.sum(axis=1, keepdims=True)


def exemplars(similarities: FloatArray, preference: float) -> IntArray:
    """Each point's exemplar by affinity propagation (Frey and Dueck 2007).

    `preference` is a point's similarity to itself: the higher, the more clusters.
    """
    own = np.arange(len(similarities), dtype=np.int32)
    if len(own) == 1:
        return own
    similarities = similarities.copy()
    # Equal preferences would let two points wait for each other for ever.
    similarities[own, own] = preference - 1e-3 * own / len(own)
    responsibility, availability = np.zeros((2, *similarities.shape), np.float32)
    for _ in range(ROUNDS):
        offers = availability + similarities
        ranked = np.sort(offers, axis=1)
        rival = np.where(offers == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
        responsibility += (1 - DAMPING) * (similarities - rival - responsibility)
        support = np.maximum(responsibility, 0)
        np.fill_diagonal(support, responsibility.diagonal())
        others = support.sum(axis=0) - support
        capped = np.minimum(others, 0)
        np.fill_diagonal(capped, others.diagonal())
        availability += (1 - DAMPING) * (capped - availability)
    return (availability + responsibility).argmax(axis=1).astype(np.int32)
