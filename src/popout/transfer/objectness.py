"""Windows that probably hold an object (Alexe, Deselaers and Ferrari: What is an object?, 2010)."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import Floats, Ints
from popout.kernel import kernel
from popout.scene import Scene
from popout.transfer.object_cues import candidates, cues


@dataclass(frozen=True, eq=False)
class Objectness:
    """Naive Bayes. Row by row, each cue's log likelihood ratio is `evidence` at `levels`."""

    levels: Floats
    evidence: Floats

    def windows(self, scene: Scene, count: int, overlap: float) -> Floats:
        """The best `count` candidates, skipping any that overlap a better one by over `overlap`."""
        log_odds = np.sum(list(map(np.interp, cues(scene), self.levels, self.evidence)), axis=0)
        ranked = candidates()[np.argsort(-log_odds, kind="stable")]
        return ranked[_distinct(ranked, count, overlap)]


@kernel
def intersection_over_union(one: Floats, other: Floats) -> float:
    width = max(0, min(one[2], other[2]) - max(one[0], other[0]))
    height = max(0, min(one[3], other[3]) - max(one[1], other[1]))
    both = (one[2] - one[0]) * (one[3] - one[1]) + (other[2] - other[0]) * (other[3] - other[1])
    return width * height / (both - width * height)


@kernel
def _distinct(ranked: Floats, count: int, overlap: float) -> Ints:
    kept = np.empty(count, np.int32)
    found = 0
    for index in range(len(ranked)):
        for earlier in range(found):
            if intersection_over_union(ranked[index], ranked[kept[earlier]]) > overlap:
                break
        else:
            kept[found] = index
            found += 1
            if found == count:
                break
    return kept[:found]
