"""Every kind of scene can be composed, and is the same for the same seed."""

import cv2
import numpy as np
import pytest

from training import duts
from training.scenes.__main__ import FURTHER
from training.scenes.compose import SHARES, compose
from training.scenes.groups import Group
from training.scenes.sources import Sources


@pytest.mark.parametrize("kind", [*SHARES | FURTHER])
def test_a_scene_has_a_subject_with_an_antialiased_edge(kind, tiny_duts):
    sources = Sources(*[duts.split(tiny_duts)[0]] * 3)
    (photo, alpha), again = (compose(np.random.default_rng(3), sources, kind) for _ in range(2))
    assert photo.shape == (*alpha.shape, 3)
    assert alpha.min() == 0
    assert alpha.max() > 200
    assert len(np.unique(alpha)) > 10
    assert np.array_equal(photo, again[0])


def test_groups_show_several_objects_where_their_masks_say(tiny_duts):
    pairs, counts = duts.split(tiny_duts)[0], []
    for seed in range(12):
        photo, mask = Group(pairs, seed).load()
        assert np.array_equal(photo, Group(pairs, seed).load()[0])
        # The discs are red, and their grounds are not.
        assert ((photo[..., 0] > 115) != (mask > 127)).mean() < 0.03
        counts.append(cv2.connectedComponents((mask > 127).view(np.uint8))[0] - 1)
    assert np.median(counts) >= 2
