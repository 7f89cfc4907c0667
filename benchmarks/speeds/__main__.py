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
from benchmarks.frontends.serving import Server, serving
from benchmarks.markdown import print_table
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
from popout.threads import available_threads

PHOTOS_OF_EACH_SIZE = 3
# GrabCut would need minutes for a photo above this size.
GRAB_CUT_MEGAPIXELS = 2

Photos = tuple[Sample, list[Sample]]


@dataclass(frozen=True)
class Race:
    sizes: Mapping[float, Photos]
    batch: Photos
    short_batch: Photos
    server: Server
    peers_python: str

    def rows(self, name: str, feature: Feature) -> Iterator[list[str]]:
        cores = available_threads()
        batch = self.short_batch if "model" in feature.fields else self.batch
        alone, pooled = (partial(in_library, feature, threads) for threads in (None, 1))
        yield [name, "library", *self._one(alone), self._many(pooled, batch, cores)]
        command = partial(in_command, feature)
        yield ["", "command", *self._one(command), self._cell(seconds(command, batch[0]), batch)]
        if feature.route != "eval":
            server = partial(in_server, feature, self.server)
            yield ["", "server", *self._one(server), self._many(server, batch, 4 * cores)]
        for peer in feature.peers:
            yield ["", f"*{peer}*", *self._peer(peer, cores)]

    def _cell(self, seconds: float, batch: Photos) -> str:
        return _shown(seconds) + ("" if batch is self.batch else f" for {len(batch[1])}")

    def _one(self, job: Callable[[Sample], None]) -> Iterator[str]:
        job(self.batch[1][-1])
        for _, files in self.sizes.values():
            yield _shown(statistics.median(seconds(job, sample) for sample in files))

    def _many(self, job: Callable[[Sample], None], batch: Photos, threads: int) -> str:
        job(batch[1][-1])
        with ThreadPoolExecutor(threads) as pool:
            return self._cell(seconds(lambda: list(pool.map(job, batch[1]))), batch)

    def _peer(self, peer: str, cores: int) -> Iterator[str]:
        slow, warming = peer.startswith("GrabCut"), self.batch[1][-1]
        for megapixels, (_, files) in self.sizes.items():
            if slow and megapixels > GRAB_CUT_MEGAPIXELS:
                yield "not run"
            else:
                each = peer_seconds(self.peers_python, peer, 1, warming, files).wall
                yield _shown(statistics.median(each))
        batch = self.short_batch if slow else self.batch
        yield self._cell(
            peer_seconds(self.peers_python, peer, cores, warming, batch[1]).total, batch
        )

    def rows_of_sets(self, model: Path) -> Iterator[list[str]]:
        """The features that take a set of pairs and not one photo."""
        jobs: dict[tuple[str, str], Callable[[Sample], object]] = {
            ("learn", "library"): lambda s: popout.learn(s.photo, s.mask),
            ("", "command"): lambda s: run_popout("learn", s.photo, s.mask, "-o", model, "--force"),
            ("compare", "command"): lambda s: run_popout("compare", s.photo, s.mask, "-m", "fast"),
        }
        for names, job in jobs.items():
            few = [_shown(seconds(job, folders)) for folders, _ in self.sizes.values()]
            batch = self.batch if "compare" in names else self.short_batch
            yield [*names, *few, self._cell(seconds(job, batch[0]), batch)]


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
        short_batch = samples(scratch / "short", arguments.batch_megapixels, arguments.files // 10)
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
            race = Race(sizes, batch, short_batch, server, arguments.python)
            print_table(["Seconds", "Through", *headings], rows(race))


if __name__ == "__main__":
    main()
