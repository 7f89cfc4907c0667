"""How much alpha changes from frame to frame when nothing does but a camera's noise.

The first frame of each clip is repeated with fresh grain and JPEG coding, drifting by whole pixels.

Run: python -m benchmarks.video.flicker DAVIS --stride 2
"""

import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

import popout
from benchmarks.video import davis
from popout.arrays import UInt8Array

GRAIN_LEVELS, QUALITY = 3, 80


def _drifting(rgb: UInt8Array, count: int) -> Iterator[bytes]:
    random = np.random.default_rng(0)
    for index in range(count):
        part = rgb[:, index : index - count]
        noisy = (part + random.normal(0, GRAIN_LEVELS, part.shape)).clip(0, 255).astype(np.uint8)
        coded = io.BytesIO()
        Image.fromarray(noisy).save(coded, "JPEG", quality=QUALITY)
        yield coded.getvalue()


def _flicker(subjects: Iterable[popout.Subject]) -> float:
    """The mean change of alpha, in percent of the subject's area, once the drift is undone."""
    alphas = np.array([subject.alpha() for subject in subjects])
    changes = np.abs(alphas[1:, :, :-1] - alphas[:-1, :, 1:])
    return float(100 * changes.sum() / max(alphas[1:].sum(), 1))


def main() -> None:
    arguments = davis.parser(__doc__, frames=10).parse_args()
    pipeline = popout.Pipeline(threads=1)

    def row(clip: davis.Clip) -> list[float]:
        frames = list(_drifting(next(clip.frames()), arguments.frames))
        return [_flicker(map(pipeline, frames)), _flicker(popout.track(frames, threads=1))]

    davis.print_scores(["Each frame alone (%)", "Tracked (%)"], row, davis.clips(arguments))


if __name__ == "__main__":
    main()
