"""How much of the true subject a 9:16 window keeps, and how steadily it moves.

Run: python -m benchmarks.video.windows DAVIS
"""

from collections.abc import Iterator, Sequence

import numpy as np

import popout
from benchmarks.markdown import print_table
from benchmarks.video import davis
from popout.tracking import Tracker
from popout.tracking.reframing import Reframer

ASPECT = "9:16"


def _alone(clip: davis.Clip) -> list[popout.Box]:
    pipeline = popout.Pipeline(threads=1)
    return [pipeline(frame).crop_box(ASPECT) for frame in clip.frames()]


def _reframed(clip: davis.Clip) -> list[popout.Box]:
    tracker, reframer = Tracker(popout.Pipeline(threads=1), rough=True), Reframer()
    for index, frame in enumerate(clip.frames()):
        reframer.add(tracker(frame), index / davis.FRAMES_PER_SECOND, tracker.shot)
    return reframer.boxes(ASPECT)


WAYS = {"alone": _alone, "reframed": _reframed}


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

    def rows() -> Iterator[list[object]]:
        table = []
        for clip in davis.clips(arguments):
            table.append([x for way in arguments.ways for x in scores(WAYS[way](clip), clip)])
            yield [clip.name, *table[-1]]
        yield ["Mean", *np.mean(table, axis=0)]

    headings = [one for way in arguments.ways for one in (f"{way}: kept", "acceleration", "still")]
    print_table(["Clip", *headings], rows())


if __name__ == "__main__":
    main()
