"""Fits the index of the mask transfer methods: python -m training.transfer DUTS-TR"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from popout.arrays import Floats
from popout.io.photo import Photo
from popout.scene import Scene
from popout.transfer import gist
from popout.transfer.index import OVERLAP, SHIPPED, WINDOWS, Index, gist_in_context
from popout.transfer.objectness import Objectness
from popout.transfer.prototypes import Projection, Prototypes, principal_axes
from popout.transfer.windows import Integral
from training import duts
from training.transfer_objectness import fit_objectness

SEED = 0
OBJECTNESS_STRIDE = 25
MASK_SIDE = 16
GIST_AXES, GIST_PROTOTYPES = 64, 4000
CONTEXT_AXES, CONTEXT_PROTOTYPES = 24, 5000
RIDGE = 0.02


def training_windows(pairs: Sequence[duts.Pair], objectness: Objectness) -> tuple[Floats, Floats]:
    """The descriptor and the flattened mask of every window."""
    descriptors, masks = [], []
    for pair in pairs:
        rgb, mask = pair.load()
        scene = Scene(Photo(rgb))
        windows = objectness.windows(scene, WINDOWS, OVERLAP)
        descriptors.append(gist_in_context(scene, windows))
        masks.append(Integral(mask / 255).means(windows, MASK_SIDE).reshape(len(windows), -1))
    return np.vstack(descriptors), np.vstack(masks).clip(0, 1)


def mask_predicting_axes(descriptors: Floats, masks: Floats, count: int) -> Projection:
    """Reduced-rank ridge regression: two codes are as far apart as the masks they predict."""
    centre, spread = descriptors.mean(axis=0), descriptors.std(axis=0) + 1e-3
    standard = (descriptors - centre) / spread
    gram = standard.T @ standard
    penalty = RIDGE * len(standard) * np.eye(len(gram), dtype=np.float32)
    to_mask = np.linalg.solve(gram + penalty, standard.T @ masks)
    directions = principal_axes(standard @ to_mask, count).axes
    return Projection(centre, to_mask @ directions / spread[:, None])


def clustered(descriptors: Floats, masks: Floats, projection: Projection, count: int) -> Prototypes:
    codes = projection(descriptors)
    kmeans = MiniBatchKMeans(
        count, init="random", n_init=1, batch_size=8192, max_iter=3, random_state=SEED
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


def main() -> None:
    parser = duts.parser(__doc__)
    parser.add_argument("--stride", type=int, default=3, help="use every so many training pairs")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()

    pairs, _ = duts.split(arguments.duts)
    objectness = fit_objectness(pairs[::OBJECTNESS_STRIDE])
    descriptors, masks = training_windows(pairs[:: arguments.stride], objectness)
    gists = descriptors[:, : gist.LENGTH]
    predicting = mask_predicting_axes(descriptors, masks, CONTEXT_AXES)
    prototypes = {
        "gist": clustered(gists, masks, principal_axes(gists, GIST_AXES), GIST_PROTOTYPES),
        "context": clustered(descriptors, masks, predicting, CONTEXT_PROTOTYPES),
    }
    Index(objectness, prototypes).save(arguments.output)
    print(f"{arguments.output}: {len(masks)} windows, {arguments.output.stat().st_size} bytes")


if __name__ == "__main__":
    main()
