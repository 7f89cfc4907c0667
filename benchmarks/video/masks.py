"""Mean IoU of each frame's mask, and how far that jumps from one frame to the next.

Run: python -m benchmarks.video.masks DAVIS
"""

from collections.abc import Callable, Iterator

import numpy as np

import popout
from benchmarks.overlap import iou
from benchmarks.video import davis

Way = Callable[[davis.Clip, str], Iterator[popout.Subject]]
WAYS: dict[str, Way] = {
    "alone": lambda clip, method: map(popout.Pipeline(method, threads=1), clip.frames()),
    "tracked": lambda clip, method: popout.track(clip.frames(), method, threads=1),
    "mask": lambda clip, method: popout.track(
        clip.frames(), method, mask=next(clip.masks()), threads=1
    ),
}


def _scores(clip: davis.Clip, way: str, method: str) -> tuple[float, float]:
    """A first frame whose mask was given does not count."""
    pairs = zip(WAYS[way](clip, method), clip.masks(), strict=True)
    ious = [iou(subject.mask(), true) for subject, true in pairs][way == "mask" :]
    return float(np.mean(ious)), float(np.abs(np.diff(ious)).mean())


def main() -> None:
    parser = davis.parser(__doc__)
    parser.add_argument("--method", default="fast")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    arguments = parser.parse_args()

    def row(clip: davis.Clip) -> list[float]:
        return [x for way in arguments.ways for x in _scores(clip, way, arguments.method)]

    headings = [heading for way in arguments.ways for heading in (f"{way}: IoU", "jump")]
    davis.print_scores(headings, row, davis.clips(arguments), decimals=4)


if __name__ == "__main__":
    main()
