"""CPU time on one thread, beside a peer or an earlier popout in the same run. About five minutes.

Run on an idle machine, with the peers' environment that docs/benchmarks.md describes:
python -m benchmarks.speeds.one_thread PEERS/bin/python [--earlier CHECKOUT]
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import popout
from benchmarks import runs
from benchmarks.frontends.startup import PHOTO
from benchmarks.markdown import print_table
from benchmarks.speeds.features import features
from benchmarks.speeds.interfaces import in_library, peer_seconds
from benchmarks.speeds.photos import JPEG_KINDS, ORIGINAL_MEGAPIXELS, PLAIN, Sample, samples
from benchmarks.yardstick import data_folder, median_seconds

THUMBNAILS, SMALL_PHOTOS, LARGE_PHOTOS, STARTS, TAUGHT = 110, 200, 5, 7, 20
CHECKOUT = Path(__file__).parents[2]
_POPOUT = "from popout.cli import main; main()"
_VIPS_THUMBNAILS = """
import pathlib, sys, pyvips
for photo in pathlib.Path(sys.argv[1]).iterdir():
    small = pyvips.Image.thumbnail(str(photo), 180, height=320, crop="attention")
    small.jpegsave(f"{sys.argv[2]}/{photo.name}", Q=90, subsample_mode="on")
"""

Row = tuple[str, float, str, float]
"""A job, popout's seconds, what it is compared with, and the seconds of that."""


def cpu_seconds(job: Callable[..., object], *arguments: object) -> float:
    """Of this process and of those that it waits for."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started = clock()
    job(*arguments)
    return clock() - started


@dataclass(frozen=True)
class Race:
    work: Path
    peers: str
    earlier: Path | None

    def _command(self, checkout: Path, *arguments: str | Path, kernels: str = "warm") -> float:
        """It writes to a new folder. `kernels` names the cache of compiled code."""
        cache = {"PYTHONPATH": str(checkout / "src"), "NUMBA_CACHE_DIR": str(self.work / kernels)}
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            line = [sys.executable, "-c", _POPOUT, *arguments, "-o", f"{folder}/"]
            # The status is 1 if a photo has no subject to cut out.
            run = partial(subprocess.run, line, env=os.environ | cache, capture_output=True)
            seconds = cpu_seconds(run)
            if not any(Path(folder).glob("[!.]*")):
                raise SystemExit(f"{checkout}: {arguments[0]} wrote nothing")
        return seconds

    def _photos(
        self, megapixels: float, count: int, kind: str = PLAIN
    ) -> tuple[Sample, list[Sample]]:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        return samples(folder, megapixels, count, labelled=False, kind=kind)

    def _beside(self, name: str, files: Sequence[Sample]) -> tuple[list[float], list[float]]:
        """The seconds of a feature on each file, and those of its last peer."""
        feature = features(Path())[name]
        job = partial(in_library, feature, 1)
        popout.detect(PHOTO, threads=1).crop_box(tight=True)  # Loads what a crop may fall back on.
        job(files[-1])
        theirs = peer_seconds(self.peers, feature.peers[-1], 1, files[-1], files).cpu
        return [cpu_seconds(job, sample) for sample in files], theirs

    def thumbnails(self) -> Iterator[Row]:
        folders, files = self._photos(12, THUMBNAILS // 10)
        for number, sample in zip(range(THUMBNAILS - len(files)), cycle(files)):
            (folders.photo / f"copy-{number}.jpg").hardlink_to(sample.photo)
        line = [self.peers, "-I", "-c", _VIPS_THUMBNAILS, folders.photo, folders.map]
        ours = partial(self._command, CHECKOUT, "crop", "--size", "180x320")
        ours(PHOTO)
        times = [(ours(folders.photo), cpu_seconds(subprocess.check_call, line)) for _ in range(2)]
        mine, theirs = map(min, zip(*times, strict=True))
        yield f"{THUMBNAILS} thumbnails of 12 MP, from the shell", mine, "libvips", theirs

    def crops(self) -> Iterator[Row]:
        def row(name: str, files: list[Sample]) -> Row:
            ours, theirs = map(statistics.median, self._beside("crop", files * 2))
            return f"A full-size crop of {name}", ours, "libvips", theirs

        for kind in JPEG_KINDS:
            for megapixels in (2, 4, 8, 12, 48) if kind == PLAIN else (4, 12):
                name = f"{megapixels} MP" if kind == PLAIN else f"{megapixels} MP, {kind}"
                yield row(name, self._photos(megapixels, LARGE_PHOTOS, kind)[1])
        real = sorted((data_folder() / "large-photos").glob("*.jpg"))
        yield row("a real photo of 1.7 MP", [Sample(photo, photo, photo) for photo in real])

    def boxes(self) -> Iterator[Row]:
        ours, theirs = self._beside("crop box", self._photos(ORIGINAL_MEGAPIXELS, SMALL_PHOTOS)[1])
        for summary in (statistics.median, statistics.mean):
            job = f"A crop box of a small photo, {summary.__name__}"
            yield job, summary(ours), "smartcrop", summary(theirs)

    def learning(self) -> Iterator[Row]:
        standard = runs.spread_over(runs.photos_and_masks("ECSSD"), TAUGHT)
        y = median_seconds({}, [runs.decoded(pair.first) for pair in standard])["Y"]
        pairs = runs.spread_over(runs.photos_and_masks("Kvasir-SEG"), TAUGHT)
        photos, masks = [pair.first for pair in pairs], [pair.second for pair in pairs]
        popout.learn(photos[:1], masks[:1])  # This compiles what it needs.
        started = time.process_time()
        pipeline = popout.Pipeline(model=popout.learn(photos, masks), threads=1)
        yield f"`learn` from {TAUGHT} pairs", time.process_time() - started, "Y", y
        arrays = [runs.decoded(photo) for photo in photos[:5]]
        detection = median_seconds({"map": lambda index: pipeline(arrays[index]).map}, arrays)
        yield "A map by that model", detection["map"], "Y", y

    def commands(self) -> Iterator[Row]:
        checkouts = [CHECKOUT, self.earlier or CHECKOUT]

        def row(name: str, repeats: int, *line: str | Path, cold: bool = False) -> Row:
            times = [
                [
                    self._command(each, *line, kernels=f"cold-{side}-{run}" if cold else "warm")
                    for side, each in enumerate(checkouts)
                ]
                for run in range(repeats)
            ]
            ours, theirs = map(statistics.median, zip(*times, strict=True))
            return name, ours, "earlier popout" if self.earlier else "itself", theirs

        jobs = {"cut-out": ["cutout"], "map": ["detect"], "crop": ["crop", "--aspect", "9:16"]}
        folder = self._photos(ORIGINAL_MEGAPIXELS, SMALL_PHOTOS // 2)[0].photo
        for name, line in jobs.items():
            yield row(f"One small {name} from the shell", STARTS, *line, PHOTO)
            yield row(f"{SMALL_PHOTOS // 2} small {name}s from the shell", 1, *line, folder)
        yield row("The first cut-out after installing", 1, "cutout", PHOTO, cold=True)


def main() -> None:
    parts = ["thumbnails", "crops", "boxes", "commands", "learning"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the interpreter that has the peers")
    parser.add_argument(
        "--earlier", type=Path, help="a checkout of popout to compare commands with"
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    if os.environ.get("OMP_NUM_THREADS") != "1":
        raise SystemExit("set OMP_NUM_THREADS=1")
    os.environ["VIPS_CONCURRENCY"] = "1"
    with tempfile.TemporaryDirectory() as work:
        race = Race(Path(work), arguments.python, arguments.earlier)
        print_table(
            ["Job", "CPU seconds", "Beside", "Its seconds", "Ratio"],
            (
                [job, f"{ours:.3g}", peer, f"{theirs:.3g}", f"{ours / theirs:.2f}"]
                for part in arguments.only
                for job, ours, peer, theirs in getattr(race, part)()
            ),
        )


if __name__ == "__main__":
    main()
