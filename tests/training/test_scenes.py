"""Every kind of scene can be composed, and is the same for the same seed."""

import numpy as np
import pytest

from training import duts
from training.scenes.compose import SHARES, compose
from training.scenes.sources import Sources


@pytest.mark.parametrize("kind", [*SHARES, "portrait", "dial"])
def test_a_scene_has_a_subject_with_an_antialiased_edge(kind, tiny_duts):
    sources = Sources(*[duts.split(tiny_duts)[0]] * 3)
    (photo, alpha), again = (compose(np.random.default_rng(3), sources, kind) for _ in range(2))
    assert photo.shape == (*alpha.shape, 3)
    assert alpha.min() == 0
    assert alpha.max() > 200
    assert len(np.unique(alpha)) > 10
    assert np.array_equal(photo, again[0])
