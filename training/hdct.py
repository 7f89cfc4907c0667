"""Fit the random forest that gives `hdct` its trimap, and write it into the package."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from popout.detectors import hdct
from popout.features.descriptors import region_descriptors
from popout.features.forest import Forest
from popout.features.histograms import region_means
from training import duts

SEED = 0
PAIR_STRIDE = 10
REGIONS_PER_PAIR = 60
TREES = 32
DEPTH = 10


def complete_tree(tree: DecisionTreeRegressor, depth: int) -> tuple[np.ndarray, ...]:
    """Features, thresholds and leaves. A leaf above the last level is both of its own children."""
    fitted = tree.tree_
    children = np.column_stack([fitted.children_left, fitted.children_right])
    children = np.where(children < 0, np.arange(len(children))[:, None], children)
    levels = [np.zeros(1, int)]
    for _ in range(depth):
        levels.append(children[levels[-1]].ravel())
    forks = np.concatenate(levels[:-1])
    return fitted.feature[forks].clip(0), fitted.threshold[forks], fitted.value[levels[-1], 0, 0]


def as_forest(model: RandomForestRegressor) -> Forest:
    trees = [complete_tree(tree, model.max_depth) for tree in model.estimators_]
    features, thresholds, leaves = zip(*trees, strict=True)
    return Forest(np.uint8(features), np.float32(thresholds), np.float32(leaves))


def main() -> None:
    arguments = duts.parser(__doc__, stride=PAIR_STRIDE, output=hdct.SHIPPED).parse_args()
    random, detector = np.random.default_rng(SEED), hdct.ColourTransform()
    descriptors, salient = [], []
    for pair in duts.split(arguments.duts)[0][:: arguments.stride]:
        scene, mask = pair.scene()
        elements = detector.elements(scene)
        kept = random.permutation(len(elements.regions))[:REGIONS_PER_PAIR]
        descriptors.append(region_descriptors(elements, elements.resized(scene.rgb))[kept])
        truth = elements.resized(mask.astype(np.float32))
        salient.append(region_means(elements.regions.labels, truth)[kept])
    model = RandomForestRegressor(
        TREES,
        max_depth=DEPTH,
        min_samples_leaf=8,
        max_features=0.25,
        max_samples=0.5,
        random_state=SEED,
    ).fit(np.concatenate(descriptors), np.concatenate(salient))
    np.savez_compressed(arguments.output, **vars(as_forest(model)))


if __name__ == "__main__":
    main()
