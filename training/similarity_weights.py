"""Relearn the similarity weights of the refinement paper's Table 1 with a linear SVM."""

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from popout.features.histograms import region_means
from popout.refinement.appearance import region_appearance
from popout.refinement.paper import PaperRefiner
from popout.refinement.similarity import BIAS, WEIGHTS, similarity_features
from training import duts

PAIR_STRIDE = 20
PURITY = 0.8


def labelled_edges(pairs: list[duts.Pair]) -> tuple[np.ndarray, np.ndarray]:
    """Features of edges that start in the subject, and whether they end in it too.

    Edges within the background are left out: a mask does not say where its objects meet.
    """
    features, together = [], []
    for pair in pairs:
        scene, mask = pair.scene()
        appearance = region_appearance(scene, PaperRefiner.regions, 1)
        shares = region_means(appearance.regions.labels, mask)
        ends = np.sort(shares[[appearance.regions.first, appearance.regions.second]], axis=0)
        known = (ends[1] > PURITY) & ((ends[0] > PURITY) | (ends[0] < 1 - PURITY))
        features.append(similarity_features(appearance)[known])
        together.append(ends[0, known] > PURITY)
    return np.concatenate(features), np.concatenate(together)


def main() -> None:
    arguments = duts.parser(__doc__, stride=PAIR_STRIDE).parse_args()
    training, validation = duts.split(arguments.duts)
    svm = LinearSVC(class_weight="balanced", random_state=0)
    svm.fit(*labelled_edges(training[:: arguments.stride]))
    features, together = labelled_edges(validation[::2])
    print("| | Colour | Texture | Border | Bias | Held-out AUC |\n|---|---|---|---|---|---|")
    rows = {"Table 1": (WEIGHTS, BIAS), "Relearned": (svm.coef_[0], svm.intercept_[0])}
    for name, (weights, bias) in rows.items():
        cells = " | ".join(f"{value:.2f}" for value in (*weights, bias))
        print(f"| {name} | {cells} | {roc_auc_score(together, features @ weights):.3f} |")


if __name__ == "__main__":
    main()
