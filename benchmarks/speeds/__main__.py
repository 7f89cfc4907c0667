"""Every feature through the library, the command and the server, beside the peers.

Run on an idle machine, with the peers' environment that docs/benchmarks.md describes:
python -m benchmarks.speeds PEERS/bin/python
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import popout
from benchmarks.markdown import print_table
from benchmarks.serving import Server, serving
from benchmarks.speeds.features import Feature, features
from benchmarks.speeds.interfaces import (
    in_command,
    in_library,
    in_server,
    peer_seconds,
    run_popout,
    seconds,
)
from benchmarks.speeds.photos import ORIGINAL_MEGAPIXELS, Sample, samples
from popout.networks.hardware import available_threads

PHOTOS_OF_EACH_SIZE = 3
# GrabCut needs minutes and many gigabytes above this size, and ten minutes for a thousand photos.
GRAB_CUT_MEGAPIXELS, GRAB_CUT_FILES = 2, 100

Photos = tuple[Sample, list[Sample]]


@dataclass(frozen=True)
class Race:
    sizes: Mapping[float, Photos]
    batch: Photos
    server: Server
    peers_python: str

    def rows(self, name: str, feature: Feature) -> Iterator[list[str]]:
        cores = available_threads()
        library = self._one(partial(in_library, feature, None))
        yield [name, "library", *library, self._many(partial(in_library, feature, 1), cores)]
        command = partial(in_command, feature)
        yield ["", "command", *self._one(command), _shown(seconds(command, self.batch[0]))]
        if feature.route != "eval":
            server = partial(in_server, feature, self.server)
            yield ["", "server", *self._one(server), self._many(server, 4 * cores)]
        for peer in feature.peers:
            yield ["", f"*{peer}*", *self._peer(peer, cores)]

    def _one(self, job: Callable[[Sample], None]) -> Iterator[str]:
        for _, files in self.sizes.values():
            job(self.batch[1][-1])
            yield _shown(statistics.median(seconds(job, sample) for sample in files))

    def _many(self, job: Callable[[Sample], None], threads: int) -> str:
        job(self.batch[1][-1])
        with ThreadPoolExecutor(threads) as pool:
            return _shown(seconds(lambda: list(pool.map(job, self.batch[1]))))

    def _peer(self, peer: str, cores: int) -> Iterator[str]:
        slow, batch = peer.startswith("GrabCut"), self.batch[1]
        for megapixels, (_, files) in self.sizes.items():
            if slow and megapixels > GRAB_CUT_MEGAPIXELS:
                yield "not run"
            else:
                each, _ = peer_seconds(self.peers_python, peer, 1, batch[-1], files)
                yield _shown(statistics.median(each))
        files = batch[:GRAB_CUT_FILES] if slow else batch
        _, whole = peer_seconds(self.peers_python, peer, cores, batch[-1], files)
        yield _shown(whole * len(batch) / len(files)) + (", scaled" if files != batch else "")

    def rows_of_sets(self, model: Path) -> Iterator[list[str]]:
        """The features that take a set of pairs and not one photo."""
        jobs: dict[tuple[str, str], Callable[[Sample], object]] = {
            ("learn", "library"): lambda s: popout.learn(s.photo, s.mask),
            ("", "command"): lambda s: run_popout("learn", s.photo, s.mask, "-o", model),
            ("compare", "command"): lambda s: run_popout("compare", s.photo, s.mask, "-m", "fast"),
        }
        for names, job in jobs.items():
            sets = [*self.sizes.values(), self.batch]
            yield [*names, *(_shown(seconds(job, folders)) for folders, _ in sets)]


def _shown(seconds: float) -> str:
    return f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the interpreter that has the peers")
    parser.add_argument("--megapixels", type=float, nargs="+", default=[0.1, 2, 12, 48])
    parser.add_argument("--files", type=int, default=1000, help="in the batch")
    parser.add_argument("--batch-megapixels", type=float, default=ORIGINAL_MEGAPIXELS)
    parser.add_argument(
        "--features", nargs="+", help="only these rows; `sets` is learn and compare"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, model = Path(folder), Path(folder, "learned.popout")
        sizes = {
            size: samples(scratch / str(size), size, PHOTOS_OF_EACH_SIZE)
            for size in arguments.megapixels
        }
        batch = samples(scratch / "batch", arguments.batch_megapixels, arguments.files)
        taught, _ = samples(scratch / "taught", ORIGINAL_MEGAPIXELS, 5)
        run_popout("learn", taught.photo, taught.mask, "-o", model)

        def rows(race: Race) -> Iterator[list[str]]:
            wanted = arguments.features or [*features(model), "sets"]
            for name in wanted:
                if name == "sets":
                    yield from race.rows_of_sets(scratch / "again.popout")
                else:
                    yield from race.rows(name, features(model)[name])

        with serving("--method", "fast", "--model", model) as server:
            headings = [*(f"{size:g} MP" for size in sizes), f"{arguments.files} files"]
            race = Race(sizes, batch, server, arguments.python)
            print_table(["Seconds", "Through", *headings], rows(race))


if __name__ == "__main__":
    main()
