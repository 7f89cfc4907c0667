"""How much of the true subject a 9:16 window keeps, and how steadily it moves.

Run: python -m benchmarks.video.windows DAVIS
"""

from collections.abc import Sequence

import numpy as np

import popout
from benchmarks.video import davis

ASPECT = "9:16"


def _alone(clip: davis.Clip) -> list[popout.Box]:
    pipeline = popout.Pipeline(threads=1)
    return [pipeline(frame).crop_box(ASPECT) for frame in clip.frames()]


WAYS = {"alone": _alone, "reframed": lambda clip: davis.reframed(clip.frames(), ASPECT)}


def scores(boxes: Sequence[popout.Box], clip: davis.Clip) -> list[float]:
    """The share kept, the acceleration in pixels a frame squared, and the share of still frames."""
    pairs = zip(boxes, clip.masks(), strict=True)
    kept = [mask[box.window].sum() / mask.sum() for box, mask in pairs if mask.any()]
    steps = np.diff([box.left for box in boxes])
    return [float(np.mean(values)) for values in (kept, np.abs(np.diff(steps)), steps == 0)]


def main() -> None:
    parser = davis.parser(__doc__)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    arguments = parser.parse_args()

    def row(clip: davis.Clip) -> list[float]:
        return [x for way in arguments.ways for x in scores(WAYS[way](clip), clip)]

    headings = [one for way in arguments.ways for one in (f"{way}: kept", "acceleration", "still")]
    davis.print_scores(headings, row, davis.clips(arguments))


if __name__ == "__main__":
    main()
