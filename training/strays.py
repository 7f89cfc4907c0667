"""Fit the odds that a thin part of a matte is the subject's, and print what the geodesics add."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier

import popout
from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.detail import strays
from popout.detail.stage import DetailStage
from popout.detail.views import fast_viewer
from popout.features.maps import resized
from popout.features.morphology import distance_to
from popout.features.perceptrons import Perceptron, Perceptrons
from popout.features.pieces import pieces
from popout.networks.hardware import Hardware
from training import photos
from training.duts import Pair

SEED = 0
PHOTOS, SCENES, HELD_OUT_SCENES = 1000, 700, 260
CELLS_PER_PHOTO = 120
HIDDEN_UNITS = 16


@dataclass(frozen=True)
class Example:
    """Cells that lie about a cell from the true outline are neither `own` nor `stray`."""

    parts: strays.ThinParts
    own: BoolArray
    stray: BoolArray

    @classmethod
    def of(cls, parts: strays.ThinParts, truth: UInt8Array) -> "Example":
        distance = distance_to(strays.max_pooled(truth, parts.step) >= 40)[parts.cells]
        return cls(parts, distance <= 1, distance > 2.5)

    @property
    def weights(self) -> FloatArray:
        """Opaque cells count most, and no photo counts more than `CELLS_PER_PHOTO`."""
        weights = self.parts.opacity * (self.own | self.stray) / 2
        return weights * CELLS_PER_PHOTO / max(weights.sum(), CELLS_PER_PHOTO)


@dataclass(frozen=True)
class _RecordingStage(DetailStage):
    seen: list[tuple[UInt8Array, UInt8Array]] = field(default_factory=list)

    def _without_strays(self, planes: UInt8Array, alpha: UInt8Array) -> UInt8Array:
        self.seen.append((planes, alpha))
        return alpha


def examples(pairs: Iterable[Pair]) -> Iterator[Example]:
    pipeline, stage = popout.Pipeline(), _RecordingStage(Hardware(), fast_viewer)
    for pair in pairs:
        rgb, truth = pair.load()
        subject = pipeline(rgb)
        stage(subject.photo.pixels(), subject.map)
        if stage.seen:
            planes, matte = stage.seen.pop()
            if parts := strays.thin_parts(planes, matte):
                window = stage.frame(subject.map, subject.photo.size).window
                yield Example.of(parts, resized(truth[window], matte.shape[::-1]))


def fit(taught: Iterable[Example]) -> dict[str, FloatArray]:
    random, rows, labels = np.random.default_rng(SEED), [], []
    for example in taught:
        drawn = random.random(len(example.own)) < example.weights
        rows.append(example.parts.cues[drawn])
        labels.append(example.own[drawn])
    cues = np.concatenate(rows)
    mean, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-6
    model = MLPClassifier(
        (HIDDEN_UNITS,),
        alpha=0.3,
        batch_size=512,
        learning_rate_init=5e-3,
        max_iter=40,
        random_state=SEED,
    ).fit((cues - mean) / spread, np.concatenate(labels))
    (hidden, output), (hidden_bias, output_bias) = model.coefs_, model.intercepts_
    fitted = Perceptron(hidden, hidden_bias, output, output_bias).for_raw_cues(mean, spread)
    return fitted.arrays(strays.MODEL)


def ablation(held_out: list[Example], fitted: Perceptrons) -> Iterator[str]:
    """What is removed with and without the geodesics, and how many loose pieces that leaves."""
    for name in ("each cell alone", "along geodesics"):
        totals, removed, loose = np.zeros(2), np.zeros(2), 0
        for example in held_out:
            parts, odds = example.parts, strays.log_odds(example.parts, fitted)
            if name == "along geodesics":
                odds = strays.along_geodesics(parts, odds)
            kinds, goes = np.array([example.stray, example.own]), odds < strays.LEAST_LOG_ODDS
            totals += kinds @ example.weights
            removed += kinds @ (example.weights * goes)
            loose += _loose_pieces(parts, ~goes)
        stray, own = removed / np.maximum(totals, 1)
        yield f"{name}: removes {stray:.0%} of strays, {own:.0%} of own parts; {loose} loose pieces"


def _loose_pieces(parts: strays.ThinParts, kept: BoolArray) -> int:
    shown = parts.body | (parts.painted(parts.opacity * kept, 0) > 0.15)
    labels, areas, _ = pieces(cv2.dilate(shown.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)
    return len(areas) - 1 - len(np.unique(labels[parts.body]))


def _some(pairs: list[Pair], count: int) -> list[Pair]:
    return [pairs[index] for index in np.random.default_rng(SEED).permutation(len(pairs))[:count]]


def main() -> None:
    arguments = photos.parser(__doc__, strays.SHIPPED).parse_args()
    data = photos.load(arguments)
    fitted = fit(examples(_some(data.duts, PHOTOS) + _some(data.scenes, SCENES)))
    np.savez(arguments.output, **fitted)
    held_out = {"photos": data.held_out_duts, "scenes": data.held_out_scenes[:HELD_OUT_SCENES]}
    for kind, pairs in held_out.items():
        for line in ablation([*examples(pairs)], Perceptrons(fitted)):
            print(f"Held-out {kind}, {line}")


if __name__ == "__main__":
    main()
