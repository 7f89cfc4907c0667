"""What reading and writing a clip costs, and whether memory grows with its length.

python -m benchmarks.frontends.clips coding
python -m benchmarks.frontends.clips memory
"""

import argparse
import io
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

import popout
from benchmarks.markdown import print_table
from benchmarks.usage import command_usage
from popout.io.clips import open_clip
from popout.io.clips.writing import clip_writer
from popout.io.defaults import DEFAULT_QUALITY
from popout.threads import limit_threads

PHOTO = Path(__file__).parents[2] / "examples" / "coffee.jpg"
OPAQUE, TRANSPARENT = ("mp4", "webm", "gif", "webp", "png"), ("webm", "mov", "gif", "webp", "png")
CODINGS = {
    ".mp4": ("libx264", "yuv420p", {"preset": "veryfast"}),
    ".apng": ("apng", "rgb24", {"compression_level": "1"}),
}


def swayed(values: np.ndarray, number: int) -> np.ndarray:
    """As by a camera in the hand, which turns and zooms so that no frame repeats another."""
    size = values.shape[1::-1]
    motion = cv2.getRotationMatrix2D(
        (size[0] / 2, size[1] / 2), 5 * np.sin(number / 20), 1.1 + 0.1 * np.sin(number / 13)
    )
    return cv2.warpAffine(values, motion, size, borderMode=cv2.BORDER_REFLECT)


def film(path: Path, size: tuple[int, int], count: int) -> Path:
    photo = np.asarray(Image.open(PHOTO).resize(size))
    with av.open(path, "w") as file:
        codec, pixels, options = CODINGS[path.suffix]
        track = file.add_stream(codec, 30, options, width=size[0], height=size[1], pix_fmt=pixels)
        for number in range(count):
            file.mux(track.encode(av.VideoFrame.from_ndarray(swayed(photo, number))))
        file.mux(track.encode(None))
    return path


def coding(scratch: Path, count: int) -> None:
    limit_threads(1)
    size = (1280, 720)
    with open_clip(film(scratch / "a.mp4", size, count)) as clip:
        started = time.process_time()
        frames = [*clip.frames()]
        print(f"Reading H.264: {1000 * (time.process_time() - started) / count:.0f} ms a frame\n")
        cutout = np.asarray(popout.detect(Image.open(PHOTO).resize(size)).cutout())

        def row(format: str, transparent: bool) -> list[object]:
            pictures = [
                Image.fromarray(swayed(cutout, number) if transparent else frame.pixels)
                for number, frame in enumerate(frames)
            ]
            file, started = io.BytesIO(), time.process_time()
            with clip_writer(file, format, clip, DEFAULT_QUALITY) as writer:
                for picture, frame in zip(pictures, frames, strict=True):
                    writer.add(picture, frame)
            milliseconds = 1000 * (time.process_time() - started) / count
            kilobytes = len(file.getbuffer()) / 1000 / count
            return [
                format,
                "Cut-out" if transparent else "Whole",
                round(milliseconds),
                round(kilobytes),
            ]

        cases = [(each, False) for each in OPAQUE] + [(each, True) for each in TRANSPARENT]
        print_table(["Format", "Picture", "CPU ms a frame", "kB a frame"], (row(*c) for c in cases))


def memory(scratch: Path, count: int, method: str) -> None:
    cases = [
        ("crop -a 9:16", "mp4", "mp4"),
        ("crop -a 9:16", "apng", "webp"),
        ("cutout --trim --shadow", "mp4", "webm"),
    ]
    counts = (2 * count, 10 * count)
    rows = []
    for line, kind, format in cases:
        films = [film(scratch / f"{each}.{kind}", (640, 360), each) for each in (2, *counts)]
        output = ("-o", scratch / f"out.{format}", "--method", method, "--jobs", "1")
        _warming, *runs = (command_usage(*line.split(), path, *output) for path in films)
        rows.append([f"{line}, {kind} to {format}", *(round(run.megabytes) for run in runs)])
    print_table(["Command", *(f"MB for {each} frames" for each in counts)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["coding", "memory"])
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--method", default="fast", help="for memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "coding":
            coding(Path(scratch), arguments.frames)
        else:
            memory(Path(scratch), arguments.frames, arguments.method)


if __name__ == "__main__":
    main()
