"""The mean time of a frame in Y, from decoded frames that are enlarged to 1080p or 720p.

Run: OMP_NUM_THREADS=1 python -m benchmarks.video.speed DAVIS --stride 4
"""

import time
from collections.abc import Sequence

import cv2

import popout
from benchmarks.markdown import print_table
from benchmarks.runs import decoded
from benchmarks.video import davis
from benchmarks.yardstick import data_folder, median_seconds
from popout.arrays import BoolArray, UInt8Array

HD, FULL_HD = (1280, 720), (1920, 1080)


def _find_maps(frames: Sequence[UInt8Array], clip: davis.Clip) -> None:
    for subject in popout.track(frames, threads=1):
        subject.mask()


def _cut_out(frames: Sequence[UInt8Array], mask: BoolArray | None = None) -> None:
    for subject in popout.track(frames, mask=mask, threads=1):
        if subject.found:
            subject.cutout()


JOBS = {
    "Reframing": (FULL_HD, lambda frames, clip: davis.reframed(frames, "9:16")),
    "A mask": (HD, _find_maps),
    "A cut-out": (HD, lambda frames, clip: _cut_out(frames)),
    "A cut-out from a first mask": (HD, lambda frames, clip: _cut_out(frames, next(clip.masks()))),
}


def main() -> None:
    parser = davis.parser(__doc__, frames=30)
    parser.add_argument("--jobs", type=int, nargs="+", default=range(len(JOBS)), help="from 0")
    arguments = parser.parse_args()
    clips = davis.clips(arguments)
    photos = [*map(decoded, sorted((data_folder() / "ECSSD" / "images").iterdir())[:10])]

    def row(name: str) -> list[object]:
        (size, job), seconds, count = JOBS[name], 0.0, 0
        job([cv2.resize(frame, size) for frame in list(clips[0].frames())[:3]], clips[0])  # Warm.
        for clip in clips:
            frames = [cv2.resize(one, size, interpolation=cv2.INTER_CUBIC) for one in clip.frames()]
            started = time.process_time()
            job(frames, clip)
            seconds, count = seconds + time.process_time() - started, count + len(frames)
        yardstick = median_seconds({}, photos)["Y"]
        return [name, f"{size[1]}p", f"{seconds / count / yardstick:.2f}", round(yardstick * 1e3)]

    names = [list(JOBS)[index] for index in arguments.jobs]
    print_table(["Job", "Size", "A frame (Y)", "Y (ms)"], map(row, names))


if __name__ == "__main__":
    main()
