"""The default refiner: the paper's model with fitted parts, for a prior that has doubts."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.edge_aware import smoothed_along
from popout.features.maps import resized, stretched
from popout.features.odds import logit, sigmoid
from popout.features.perceptrons import Perceptrons
from popout.refinement.appearance import COLOUR_CHANNELS, Appearance, region_appearance
from popout.refinement.base import Refiner
from popout.refinement.beliefs import belief_cues, region_levels, region_log_odds
from popout.refinement.decidedness import prior_cues, sharpened, trust
from popout.refinement.graph import SHRINK, TINY, photo_graph, surroundings
from popout.refinement.likelihoods import likelihood_ratios, pixel_evidence
from popout.scene import Scene

SHIPPED = Path(__file__).with_name("perceptrons.npz")
FLAT = 1 / 255
SURE = 0.95
_LOG_ODDS_OF_LEVEL = logit(np.linspace(0, 1, 256, dtype=np.float32), 5e-3)
REACH, EDGE = 0.05, 40
TERMS = ("prior", "smoothed prior", "initial region", "colour", "texture", "bias")


@dataclass(frozen=True)
class StretchedPrior:
    """A prior at the scene's size and from 0 to 255, with how decided it is."""

    levels: UInt8Array
    sampled: FloatArray
    """From 0 to 1, at the pixels of the regions."""
    cues: FloatArray

    @classmethod
    def of(cls, scene: Scene, prior: FloatArray) -> "StretchedPrior":
        values = stretched(resized(prior, scene.size))
        levels = np.asarray(cv2.convertScaleAbs(values, alpha=255), np.uint8)
        return cls(levels, values[::SHRINK, ::SHRINK].copy(), prior_cues(levels))


@dataclass(frozen=True)
class Evidence:
    """The `TERMS` of Eq. 1 in log-odds, and the cues from which a perceptron weighs them."""

    lab: UInt8Array
    """At the size of the regions, at which all but the prior's own term are worked out."""
    appearance: Appearance
    prior: UInt8Array
    of_regions: FloatArray
    ratios: FloatArray
    cues: FloatArray

    def log_odds(self, weights: FloatArray) -> FloatArray:
        """The weighted sum, with all but the prior itself smoothed along the photo's edges."""
        prior, smoothed_prior, initial_region, colour, texture, bias = weights
        tables = self.ratios * np.array([*[colour] * COLOUR_CHANNELS, texture])[:, None]
        tables[:, 0] += (initial_region * self.of_regions + bias)[:, None]
        rough = pixel_evidence(self.appearance, tables)
        of_prior = np.asarray(cv2.LUT(self.prior, _LOG_ODDS_OF_LEVEL), np.float32)
        rough += smoothed_prior * cv2.resize(of_prior, rough.shape[::-1])
        smooth = smoothed_along(rough, self.lab, REACH * rough.size**0.5, EDGE)
        of_prior *= prior
        return np.add(of_prior, resized(smooth, of_prior.shape[::-1]), out=of_prior)


@dataclass(frozen=True)
class LocalRefiner(Refiner):
    """Rescues weak priors, and leaves the decisions of a good one alone."""

    def __call__(self, scene: Scene, prior: FloatArray) -> FloatArray:
        # The result peaks no higher than the prior, so a faint map stays faint.
        peak = prior.max()
        if peak - prior.min() < FLAT:
            return prior
        models, seen = Perceptrons.load(SHIPPED), StretchedPrior.of(scene, prior)
        trusted = trust(models, seen.cues[None])[0, 0]
        if not trusted:
            return peak * self._posterior(scene, seen, models)
        # It keeps its own resolution, or its thin parts would be lost.
        size = tuple(np.clip(prior.shape[::-1], scene.size, scene.photo.size).tolist())
        kept = resized(prior, size)
        # Of a map that is nowhere sure, it is not known where it will be cut.
        kept = sharpened(kept, seen.levels) if peak > SURE else kept.copy()
        if trusted < 1:
            kept *= trusted
            kept += resized((1 - trusted) * peak * self._posterior(scene, seen, models), size)
        return kept.clip(0, peak, out=kept)

    def _posterior(self, scene: Scene, prior: StretchedPrior, models: Perceptrons) -> FloatArray:
        evidence = self.evidence(scene, prior, models)
        return sigmoid(evidence.log_odds(models("terms", evidence.cues[None])[0]))

    def evidence(self, scene: Scene, prior: StretchedPrior, models: Perceptrons) -> Evidence:
        appearance = region_appearance(scene, self.regions, SHRINK)
        graph, labels = photo_graph(scene, self.regions), appearance.regions.labels
        around = surroundings(graph, models, self.geodesic, self.geodesic_sigma)
        levels = region_levels(graph.regions, prior.sampled)
        of_regions = region_log_odds(
            models, self.geodesic, around, belief_cues(around, levels, prior.cues)
        )
        belief, level = sigmoid(of_regions), levels[:, 0]
        # The prior divides a region that is partly in the subject.
        doubt = 4 * belief * (1 - belief)
        membership = (belief - doubt * level).take(labels) + doubt.take(labels) * prior.sampled
        ratios, separation = likelihood_ratios(appearance, membership.clip(0, 1), around.joined)
        ratios[:, self.channels :] = 0
        mass = belief.mean() + TINY
        change = np.abs(belief - level).mean() / (mass + level.mean())
        own_cues = [np.log(mass), doubt.mean() / mass, change, separation]
        lab, cues = scene.shrunk_lab(SHRINK), np.array([*prior.cues, *own_cues], np.float32)
        return Evidence(lab, appearance, prior.levels, of_regions, ratios, cues)
