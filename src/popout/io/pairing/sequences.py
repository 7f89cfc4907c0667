"""Pictures that are given one by one, and so are paired by position."""

import os
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from popout.errors import SettingError
from popout.io.decode import Source
from popout.io.labels import Reading
from popout.io.masks import Labels

Sources = Source | Iterable[Source]
"""A folder, one picture, several pictures, or an array with one more axis than a picture."""


def as_list(sources: Sources, stacked_axes: int | None = None) -> list[Source]:
    """An array holds several pictures if it has `stacked_axes`, or by default if it looks so."""
    if isinstance(sources, np.ndarray):
        usual = 4 if sources.ndim == 3 and sources.shape[2] <= 4 else 3
        return [*sources] if sources.ndim >= (stacked_axes or usual) else [sources]
    if isinstance(sources, str | os.PathLike | bytes | Image.Image):
        return [sources]
    return [*sources] if isinstance(sources, Iterable) else [sources]


def by_position(masks: Sequence[Source], reading: Reading) -> list[Labels]:
    if reading.names:
        raise SettingError(
            f"the class {reading.names[0]!r} is a name, which needs a folder of masks"
        )
    return [Labels((mask,), reading) for mask in masks]
