"""Fit the index of the mask transfer methods: its objectness model and its prototypes."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from popout.arrays import BoolArray, FloatArray
from popout.features.pieces import pieces
from popout.io.photo import Photo
from popout.scene import Scene
from popout.transfer import gist
from popout.transfer.index import OVERLAP, SHIPPED, WINDOWS, Index, gist_in_context
from popout.transfer.objectness import Objectness, candidates, cues, intersection_over_union
from popout.transfer.prototypes import Projection, Prototypes, principal_axes
from popout.transfer.windows import IntegralImage
from training import duts
from training.scenes.groups import Group

BINS = 16
COVERING_OVERLAP = 0.5
SMALLEST_OBJECT = 0.003
SEED = 0
PAIR_STRIDE = 3
OBJECTNESS_STRIDE = 25
MASK_SIDE = 16
GIST_AXES, GIST_PROTOTYPES = 64, 4000
CONTEXT_AXES, CONTEXT_PROTOTYPES = 24, 5000
RIDGE = 0.02

Windows = tuple[FloatArray, FloatArray]
"""The descriptor and the flattened mask of each window of a picture."""


def object_boxes(mask: BoolArray) -> FloatArray:
    """A window around each connected piece of the mask, specks apart."""
    _, areas, boxes = pieces(mask)
    corners = boxes[areas > SMALLEST_OBJECT * mask.size]
    return (corners / np.tile(mask.shape[::-1], 2)).astype(np.float32)


def positive_weights(mask: BoolArray) -> FloatArray:
    """Each object shares a weight of 1 among the candidates that cover it, so small ones count."""
    weights = np.zeros(len(candidates()), np.float32)
    for box in object_boxes(mask):
        overlaps = np.array([intersection_over_union(window, box) for window in candidates()])
        covering = overlaps > COVERING_OVERLAP
        weights += covering / max(1, covering.sum())
    return weights


def fit_objectness(pairs: Sequence[duts.Pair]) -> Objectness:
    measured, positive = [], []
    for pair in pairs:
        rgb, mask = pair.load()
        measured.append(cues(Scene(Photo(rgb))))
        positive.append(positive_weights(mask > 127))
    weights = np.concatenate(positive)
    levels, evidence = [], []
    for cue in np.hstack(measured).round(4):
        # Bins are narrow at the top, where the windows that will be chosen lie.
        quantiles = np.quantile(cue, 1 - np.linspace(1, 0, 2 * BINS + 1) ** 2)
        edges, middles = quantiles[2:-1:2], quantiles[1::2]
        bins = np.searchsorted(edges, cue)
        objects, others = (np.bincount(bins, part, BINS) + 0.1 for part in (weights, weights == 0))
        ratios = np.log(objects / objects.sum() * others.sum() / others)
        levels.append(middles)
        # Where many windows tie, some bins are empty; their middles fall in the tie's bin.
        evidence.append(ratios[np.searchsorted(edges, middles)])
    return Objectness(np.float32(levels), np.float32(evidence))


def training_windows(example: duts.Labelled, objectness: Objectness) -> Windows:
    rgb, mask = example.load()
    scene = Scene(Photo(rgb))
    windows = objectness.windows(scene, WINDOWS, OVERLAP)
    masks = IntegralImage(mask / 255).means(windows, MASK_SIDE).clip(0, 1)
    return gist_in_context(scene, windows), masks.reshape(len(windows), -1)


def mask_predicting_axes(descriptors: FloatArray, masks: FloatArray, count: int) -> Projection:
    """Reduced-rank ridge regression: two codes are as far apart as the masks they predict."""
    centre, spread = descriptors.mean(axis=0), descriptors.std(axis=0) + 1e-3
    standard = (descriptors - centre) / spread
    gram = standard.T @ standard
    penalty = RIDGE * len(standard) * np.eye(len(gram), dtype=np.float32)
    to_mask = np.linalg.solve(gram + penalty, standard.T @ masks)
    directions = principal_axes(standard @ to_mask, count).axes
    return Projection(centre, to_mask @ directions / spread[:, None])


def clustered(
    descriptors: FloatArray, masks: FloatArray, projection: Projection, count: int
) -> Prototypes:
    codes = projection(descriptors)
    kmeans = MiniBatchKMeans(
        min(count, len(codes)),
        init="random",
        n_init=1,
        batch_size=8192,
        max_iter=3,
        random_state=SEED,
    )
    labels = kmeans.fit_predict(codes)
    order = np.argsort(labels, kind="stable")
    _, starts, members = np.unique(labels[order], return_index=True, return_counts=True)
    mean_codes, mean_masks = (
        np.float32(np.add.reduceat(rows[order], starts) / members[:, None])
        for rows in (codes, masks)
    )
    shape = (-1, MASK_SIDE, MASK_SIDE)
    return Prototypes(projection, mean_codes, mean_masks.reshape(shape), np.int32(members))


def gist_prototypes(pictures: Sequence[Windows]) -> Prototypes:
    descriptors, masks = map(np.vstack, zip(*pictures, strict=True))
    gists = descriptors[:, : gist.LENGTH]
    return clustered(gists, masks, principal_axes(gists, GIST_AXES), GIST_PROTOTYPES)


def context_prototypes(pictures: Sequence[Windows]) -> Prototypes:
    descriptors, masks = map(np.vstack, zip(*pictures, strict=True))
    projection = mask_predicting_axes(descriptors, masks, CONTEXT_AXES)
    return clustered(descriptors, masks, projection, CONTEXT_PROTOTYPES)


def main() -> None:
    arguments = duts.parser(__doc__, stride=PAIR_STRIDE, output=SHIPPED).parse_args()
    pairs, _ = duts.split(arguments.duts)
    objectness = fit_objectness(pairs[::OBJECTNESS_STRIDE])
    photos = [training_windows(pair, objectness) for pair in pairs[:: arguments.stride]]
    # As many scenes of several objects as photos, which mostly show one in the middle.
    mixed = photos[::2]
    mixed += [training_windows(Group(pairs, seed), objectness) for seed in range(len(mixed))]
    prototypes = {"gist": gist_prototypes(photos), "context": context_prototypes(mixed)}
    Index(objectness, prototypes).save(arguments.output)
    print(f"{arguments.output}: {arguments.output.stat().st_size} bytes")


if __name__ == "__main__":
    main()
