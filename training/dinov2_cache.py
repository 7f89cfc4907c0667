"""DINOv2 tokens of every training example, computed once (8 GB) and shared by both networks."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.networks.dinov2 import load_dinov2
from popout.networks.dinov2_tensors import PATCH
from popout.networks.hardware import Hardware
from popout.threads import available_threads
from training.duts import Labelled
from training.graphs.dinov2 import TOKEN_WIDTH

GRID = 22
SIDE = GRID * PATCH
LEVELS_PER_UNIT = 8
SAVE_EVERY = 200


def cached_tokens(examples: Sequence[Labelled], path: Path) -> NDArray[np.int8]:
    """Tokens times `LEVELS_PER_UNIT`, from the int8 graph that users run. Resumable."""
    progress = path.with_suffix(".done")
    done = int(progress.read_text()) if progress.exists() else 0
    # Rows belong to examples by their place alone, so others would be paired with the wrong masks.
    if done and len(np.load(path, mmap_mode="r")) != len(examples):
        raise SystemExit(f"{path}: made from other examples; delete it and {progress.name}")
    if done < len(examples):
        shape = (len(examples), 1 + GRID**2, TOKEN_WIDTH)
        tokens = np.lib.format.open_memmap(path, "r+" if done else "w+", np.int8, shape)
        backbone = load_dinov2(Hardware(threads=available_threads()))
        for start in range(done, len(examples), SAVE_EVERY):
            stop = min(start + SAVE_EVERY, len(examples))
            for index in range(start, stop):
                photo = cv2.resize(examples[index].load()[0], (SIDE, SIDE))
                tokens[index] = np.rint(backbone(photo) * LEVELS_PER_UNIT).clip(-127, 127)
            tokens.flush()
            progress.write_text(str(stop))
            print(f"{path.name}: {stop}/{len(examples)}", flush=True)
    stored: NDArray[np.int8] = np.load(path, mmap_mode="r")
    return stored
