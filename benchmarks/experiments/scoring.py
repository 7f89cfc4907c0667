"""Scoring the runs that the store lacks."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from math import inf

from benchmarks.experiments.plan import Run
from benchmarks.experiments.store import Store
from popout.cli.terminal import progress, say
from popout.evaluation import Evaluation, MapScores, summarise
from popout.evaluation.comparison import score_pair
from popout.evaluation.maps import in_order
from popout.io.pairing import Pair
from popout.pipeline import Pipeline

ROUNDING_NOISE = 1e-4

Measures = Mapping[str, float]


def evaluations(
    runs: Iterable[Run], pairs: Sequence[Pair], store: Store, threads: int | None
) -> dict[Run, Evaluation]:
    pipelines = {run: run.pipeline() for run in runs}
    probes = score_pair(list(pipelines.values()), pairs[0])
    earlier = store.measures_of(pairs[0].name)
    keys = {
        run: _current_key(pipeline, probe.measures, earlier)
        for (run, pipeline), probe in zip(pipelines.items(), probes, strict=True)
    }
    store.add(pairs[0].name, dict(zip(keys.values(), probes, strict=True)))
    _score_missing({keys[run]: one for run, one in pipelines.items()}, pairs, store, threads)
    names = [pair.name for pair in pairs]
    return {
        run: summarise((store.get(key, name) for name in names), names) for run, key in keys.items()
    }


def _key(pipeline: Pipeline, probe: Measures) -> str:
    """Its scores on the set's first photo tell sets apart, and versions of a method's code."""
    measures = {name: round(value, 6) for name, value in probe.items()}
    described = repr((pipeline.detector, pipeline.refiner, measures))
    return hashlib.sha256(described.encode()).hexdigest()[:20]


def _current_key(pipeline: Pipeline, probe: Measures, earlier: Mapping[str, Measures]) -> str:
    """That of an earlier run of this pipeline, if it scored the first photo alike."""
    for key, measures in earlier.items():
        alike = all(abs(measures.get(name, inf) - probe[name]) < ROUNDING_NOISE for name in probe)
        if alike and key == _key(pipeline, measures):
            return key
    return _key(pipeline, probe)


def _score_missing(
    pipelines: Mapping[str, Pipeline], pairs: Sequence[Pair], store: Store, threads: int | None
) -> None:
    lacking = {pair: [key for key in pipelines if not store.has(key, pair.name)] for pair in pairs}
    unfinished = [pair for pair in pairs if lacking[pair]]
    say(f"{sum(map(len, lacking.values()))} maps to score, of {len(unfinished)} photos")

    def job(pair: Pair) -> list[MapScores]:
        return score_pair([pipelines[key] for key in lacking[pair]], pair)

    with (
        progress("Scoring", len(unfinished)) as advance,
        closing(in_order(job, unfinished, threads)) as results,
    ):
        for pair, scores in zip(unfinished, results, strict=True):
            store.add(pair.name, dict(zip(lacking[pair], scores, strict=True)))
            advance()
