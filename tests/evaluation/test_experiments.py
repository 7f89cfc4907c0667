from contextlib import closing
from pathlib import Path

import pytest

import popout
from benchmarks.experiments import plan
from benchmarks.experiments.__main__ import main
from benchmarks.experiments.plan import Run
from benchmarks.experiments.scoring import evaluations
from benchmarks.experiments.store import Store
from popout.detectors.ft import FrequencyTuned
from popout.io.pairing import pair


@pytest.fixture
def evaluated(small_set):
    """Scores runs on the first photos of the set, in one work folder."""

    def scored(runs, count=3):
        with closing(Store(Path("work"))) as store:
            return evaluations(runs, pair(*small_set)[:count], store, 1)

    return scored


def test_a_run_scores_as_the_public_functions_do(evaluated, small_set):
    run = plan.ablation_runs("paper")["no texture"]
    photos, masks = (sorted(Path(folder).iterdir()) for folder in small_set)
    priors = [popout.detect(photo, "ft").map for photo in photos]
    maps = [
        popout.refine(photo, prior, preset="paper", texture=False).map
        for photo, prior in zip(photos, priors, strict=True)
    ]
    expected, stored = popout.evaluate(maps, masks, photos), evaluated([run])[run]
    for measure in ("max_f", "mean_f", "mae", "segment_f_of_means"):
        assert getattr(stored, measure) == pytest.approx(getattr(expected, measure), abs=1e-6)


def test_only_what_is_missing_or_stale_is_scored(evaluated, monkeypatch, capsys):
    def maps_scored(runs, count=3):
        evaluated(runs, count)
        return int(capsys.readouterr().err.split()[0])

    # The first photo is always scored, and is not counted.
    both = [Run("ft"), Run("ft").refined("default")]
    assert maps_scored(both[:1], count=2) == 1
    assert maps_scored(both) == 3
    assert maps_scored(both) == 0
    saliency = FrequencyTuned.saliency
    monkeypatch.setattr(FrequencyTuned, "saliency", lambda *given: saliency(*given) ** 1.00001)
    assert maps_scored(both[:1]) == 0
    monkeypatch.setattr(FrequencyTuned, "saliency", lambda *given: saliency(*given) ** 2)
    assert maps_scored(both[:1]) == 2


def test_every_experiment_prints_its_table_and_draws(small_set, capsys):
    for folder in small_set:
        next(Path(folder).glob("a.*")).unlink()
    main(["--sets", "set", "--stride", "5", "--work", "work", "--figures", "figures"])
    output = capsys.readouterr().out
    assert output.startswith("set: 2 of 2 photos")
    assert all(f"## {name}\n" in output for name in plan.EXPERIMENTS)
    assert all(f"| `{prior}` | default | " in output for prior in plan.PRIORS)
    assert all(f"| {baseline} | " in output for baseline in plan.BASELINES)
    assert "nan" not in output
    assert len(list(Path("figures").glob("*.svg"))) == 6
