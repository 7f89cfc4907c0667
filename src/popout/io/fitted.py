"""The arrays that the scripts in training/ fit and write into the package."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popout.locked_cache import locked_cache


@locked_cache
def fitted_arrays(path: Path) -> Mapping[str, NDArray[Any]]:
    with np.load(path) as arrays:
        return dict(arrays)
