"""The fitted parameters that ship with the package. training/transfer.py makes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.arrays import FloatArray
from popout.io.fitted import fitted_arrays
from popout.locked_cache import locked_cache
from popout.scene import Scene
from popout.transfer.context import context
from popout.transfer.gist import gist
from popout.transfer.objectness import Objectness
from popout.transfer.prototypes import Projection, Prototypes

SHIPPED = Path(__file__).with_name("index.npz")
WINDOWS = 100
OVERLAP = 0.6


def gist_in_context(scene: Scene, windows: FloatArray) -> FloatArray:
    return np.hstack([gist(scene, windows), context(scene, windows)])


DESCRIPTORS = {"gist": gist, "context": gist_in_context}


@dataclass(frozen=True)
class Index:
    """How to pick windows, and prototypes for each of `DESCRIPTORS`."""

    objectness: Objectness
    prototypes: dict[str, Prototypes]

    def save(self, path: Path) -> None:
        arrays = dict(vars(self.objectness))
        for name, prototypes in self.prototypes.items():
            arrays |= {
                f"{name}_centre": prototypes.projection.centre,
                f"{name}_axes": prototypes.projection.axes.astype(np.float16),
                f"{name}_codes": prototypes.codes.astype(np.float16),
                f"{name}_masks": np.rint(prototypes.masks * 255).astype(np.uint8),
                f"{name}_members": prototypes.members,
            }
        np.savez_compressed(path, **arrays)


@locked_cache
def shipped_index() -> Index:
    arrays = fitted_arrays(SHIPPED)
    prototypes = {
        name: Prototypes(
            Projection(arrays[f"{name}_centre"], arrays[f"{name}_axes"].astype(np.float32)),
            arrays[f"{name}_codes"].astype(np.float32),
            arrays[f"{name}_masks"] / np.float32(255),
            arrays[f"{name}_members"],
        )
        for name in DESCRIPTORS
    }
    return Index(Objectness(arrays["levels"], arrays["evidence"]), prototypes)
