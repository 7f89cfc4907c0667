"""Wall seconds of a feature through each interface."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import popout
from benchmarks.frontends.serving import Server, as_options, post
from benchmarks.speeds.features import Feature
from benchmarks.speeds.photos import Sample

_PEERS = Path(__file__).with_name("peers.py")


def seconds(job: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def in_library(feature: Feature, threads: int | None, sample: Sample) -> None:
    feature.library(partial(popout.detect, threads=threads), sample)


def run_popout(*arguments: str | Path) -> None:
    run = subprocess.run(
        [Path(sys.executable).with_name("popout"), *arguments], capture_output=True
    )
    if run.returncode and b"no subject found" not in run.stderr:
        raise SystemExit(run.stderr.decode())


def in_command(feature: Feature, sample: Sample) -> None:
    if feature.route == "eval":
        run_popout("eval", sample.map, "--masks", sample.mask)
        return
    with tempfile.TemporaryDirectory() as folder:
        sources = [sample.photo, sample.map] if feature.route == "refine" else [sample.photo]
        output = ["--json"] if feature.as_json else ["-o", f"{folder}/"]
        run_popout(feature.route, *sources, *output, *as_options(feature.fields))


def in_server(feature: Feature, server: Server, sample: Sample) -> None:
    fields: dict[str, str | bytes] = {"file": sample.photo.read_bytes(), **feature.fields}
    if feature.route == "refine":
        fields["prior"] = sample.map.read_bytes()
    if "model" in fields:
        fields["model"] = Path(feature.fields["model"]).stem
    accept = "application/json" if feature.as_json else "*/*"
    status, answer = post(server, feature.route, fields, accept)
    if status != 200 and b"no subject found" not in answer:
        raise SystemExit(answer.decode())


class PeerSeconds(NamedTuple):
    wall: list[float]
    cpu: list[float]
    total: float
    """The wall time of all the samples together."""


def peer_seconds(
    python: str, peer: str, processes: int, warming: Sample, samples: Sequence[Sample]
) -> PeerSeconds:
    files = [file for sample in (warming, *samples) for file in sample]
    # Isolated, so that neither this folder nor PYTHONPATH shadows the peer's packages.
    told = json.loads(subprocess.check_output([python, "-I", _PEERS, peer, str(processes), *files]))
    return PeerSeconds(**told)
