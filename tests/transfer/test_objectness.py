from itertools import combinations

import numpy as np
import pytest

from popout.io.photo import Photo
from popout.scene import Scene
from popout.transfer.index import shipped_index
from popout.transfer.objectness import candidates, cues, intersection_over_union

DISC_BOX = np.float32([60 / 160, 26 / 120, 120 / 160, 86 / 120])


@pytest.mark.parametrize("cue", range(4))
def test_each_cue_favours_windows_on_the_object(disc, cue):
    overlaps = np.array([intersection_over_union(window, DISC_BOX) for window in candidates()])
    photo, mask = disc
    photo[mask] //= 4  # Two cues see only brightness, in which the disc equals its ground.
    scores = cues(Scene(Photo(photo)))[cue]
    assert scores[overlaps > 0.6].mean() > np.quantile(scores[overlaps == 0], 0.9)


def test_windows_are_diverse_and_the_first_frame_the_object(disc):
    windows = shipped_index().objectness.windows(Scene(Photo(disc[0])), 100, 0.6)
    assert len(windows) == 100
    assert max(intersection_over_union(*pair) for pair in combinations(windows, 2)) <= 0.6
    assert max(intersection_over_union(window, DISC_BOX) for window in windows[:3]) > 0.5
