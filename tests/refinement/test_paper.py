"""The paper's preset against its equations, transcribed with plain loops."""

import itertools
import math

import numpy as np
import pytest

import popout
from popout.io.photo import Photo
from popout.refinement.appearance import region_appearance
from popout.refinement.paper import mixture_weights, posterior
from popout.scene import Scene

REGIONS = 12


def chi_squared(one, other):
    return sum((a - b) ** 2 / (a + b) for a, b in zip(one, other, strict=True) if a + b) / 2


def borders(labels):
    """Pixel sides between every two regions, and around each."""
    framed = np.pad(labels, 1, constant_values=-1)
    common, perimeter = {}, [0] * (labels.max() + 1)
    for y, x in np.ndindex(labels.shape):
        for other in (
            framed[y, x + 1],
            framed[y + 2, x + 1],
            framed[y + 1, x],
            framed[y + 1, x + 2],
        ):
            if other != labels[y, x]:
                perimeter[labels[y, x]] += 1
                if other >= 0:
                    common[labels[y, x], other] = common.get((labels[y, x], other), 0) + 1
    return common, perimeter


def transcription(labels, bins, prior, texture=True, geodesic=True, geodesic_sigma=0.1):
    every = range(labels.max() + 1)
    share = [
        [np.bincount(bins[labels == p][:, f], minlength=32) / (labels == p).sum() for f in range(4)]
        for p in every
    ]
    centre = [(np.argwhere(labels == p).mean(0) + 0.5) / labels.shape for p in every]

    def colour(p, q):
        return chi_squared(np.concatenate(share[p][:3]) / 3, np.concatenate(share[q][:3]) / 3)

    def lbp(p, q):
        return chi_squared(share[p][3], share[q][3])

    contrast = [  # Eq. 2
        sum(
            max(colour(p, q), lbp(p, q))
            * math.exp(-(math.dist(centre[p], centre[q]) ** 2) / (2 * 0.25**2))
            for q in every
        )
        for p in every
    ]
    salient = [p for p in every if contrast[p] - min(contrast) > 0.75 * np.ptp(contrast)]  # Eq. 3
    background = [p for p in every if p not in salient]

    common, perimeter = borders(labels)
    path = [[0 if p == q else math.inf for q in every] for p in every]
    for (p, q), length in common.items():
        ratio = max(length / perimeter[p], length / perimeter[q])
        phi = 8.99 * (1 - colour(p, q)) + 2.25 * (1 - lbp(p, q)) + 1.40 * ratio - 3.28  # Eq. 4
        path[p][q] = 1 - 1 / (1 + math.exp(-phi))  # Eq. 5 and 6
    for via, p, q in itertools.product(every, repeat=3):
        path[p][q] = min(path[p][q], path[p][via] + path[via][q])

    def mean_weight(p):  # Eq. 7
        weights = [math.exp(-(path[p][q] ** 2) / (2 * geodesic_sigma**2)) for q in salient]
        return np.mean(weights) if geodesic else 1

    weight = [mean_weight(p) for p in every]

    def likelihood(v, members):  # Eq. 8 to 13
        total = sum(weight[p] for p in members)
        return sum(
            weight[p] / total * math.prod(share[p][f][v[f]] for f in range(4 if texture else 3))
            for p in members
        )

    result = prior.astype(float)
    for at in np.ndindex(labels.shape):  # Eq. 1
        sal = result[at] * likelihood(bins[at], salient)
        result[at] = sal / (sal + (1 - result[at]) * likelihood(bins[at], background))
    return result


@pytest.fixture
def tiny():
    """So grainy that the likelihoods overlap and the posterior is not just 0 or 1."""
    random = np.random.default_rng(3)
    photo = random.normal(110, 14, (30, 40, 3)) + np.linspace(0, 25, 40)[:, None]
    photo[9:21, 11:27] += (16, -3, -10)
    photo[:, 31:] += (-25, 10, 30)
    return photo.clip(0, 255).astype(np.uint8), random.uniform(0.1, 0.9, (30, 40)).astype("f4")


@pytest.mark.parametrize(
    "settings", [{}, {"texture": False}, {"geodesic": False}, {"geodesic_sigma": 0.01}]
)
def test_matches_the_printed_equations(tiny, settings):
    photo, prior = tiny
    appearance = region_appearance(Scene(Photo(photo)), REGIONS, 1)
    expected = transcription(appearance.regions.labels, appearance.bins, prior, **settings)
    refined = popout.refine(photo, prior, preset="paper", regions=REGIONS, **settings).map
    assert ((expected > 0.05) & (expected < 0.95)).mean() > 0.1
    assert np.abs(expected - prior).mean() > 0.1
    np.testing.assert_allclose(refined, expected, atol=1e-4)


def test_the_prior_stands_without_an_initial_region(tiny):
    photo, prior = tiny
    refined = popout.refine(photo, prior, preset="paper", contrast_threshold=1).map
    np.testing.assert_array_equal(refined, prior)


def test_the_prior_stands_where_the_posterior_is_zero_over_zero():
    prior, nothing = np.float32([0, 0.3, 1]), np.zeros(3, np.float32)
    np.testing.assert_array_equal(posterior(prior, nothing, nothing), prior)


def test_far_regions_still_share_out_the_weight():
    weights = mixture_weights(np.float32([[9], [9], [12]]), sigma=0.1)
    np.testing.assert_allclose(weights, [0.5, 0.5, 0])
