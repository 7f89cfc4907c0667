import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks.scoring.synthetic_maps import synthetic_sets
from popout import InputError
from popout.evaluation import evaluate, score_map, summarise
from tests.evaluation import plain

# Written by `python -m benchmarks.scoring.agreement PYTHON --record FILE` with PySODMetrics 1.6.2.
RECORDED = json.loads(Path(__file__).with_name("pysodmetrics.json").read_text())


@pytest.mark.parametrize("name", RECORDED)
def test_agrees_with_pysodmetrics(name):
    evaluation = evaluate(*synthetic_sets()[name])
    ours = {key: getattr(evaluation, key) for key in RECORDED[name]}
    assert ours == pytest.approx(RECORDED[name], abs=0.001)


@given(
    shape=st.tuples(st.integers(1, 30), st.integers(1, 30)),
    share=st.sampled_from([0, 0.02, 0.3, 0.9, 1]),
    span=st.sampled_from([(0, 255), (40, 91), (0, 0), (70, 70), (254, 255)]),
    seed=st.integers(0, 999),
)
@example(shape=(1, 1), share=1, span=(0, 0), seed=0)
@example(shape=(1, 30), share=0.3, span=(0, 255), seed=0)
@example(shape=(30, 25), share=0.02, span=(0, 255), seed=0)
def test_matches_the_plain_versions(shape, share, span, seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(shape) < share
    levels = rng.integers(*span, shape, endpoint=True)
    saliency = levels / 255
    if np.ptp(saliency):
        saliency = (saliency - saliency.min()) / np.ptp(saliency)

    scores = score_map(levels.astype(np.uint8), mask)

    adaptive = saliency >= min(2 * saliency.mean(), 1)
    half = saliency > 0.5
    expected = {
        "mae": np.abs(saliency - mask).mean(),
        "s_measure": plain.s_measure(saliency, mask),
        "weighted_f": plain.weighted_f(saliency, mask),
        "adaptive_f": plain.f_measure(adaptive, mask),
        "adaptive_e": plain.e_measure(adaptive, mask),
        "iou": (half & mask).sum() / max((half | mask).sum(), 1),
        "dice": 2 * (half & mask).sum() / max(half.sum() + mask.sum(), 1),
    }
    assert {key: scores.measures[key] for key in expected} == pytest.approx(expected, abs=1e-5)
    for threshold in (0, 1, 85, 128, 254, 255):
        chosen = saliency * 255 >= threshold
        hits = (chosen & mask).sum()
        assert {name: curve[threshold] for name, curve in scores.curves.items()} == pytest.approx(
            {
                "precision": hits / max(chosen.sum(), 1),
                "recall": hits / max(mask.sum(), 1),
                "f": plain.f_measure(chosen, mask),
                "e": plain.e_measure(chosen, mask),
            }
        )


def test_perfect_map(disc):
    _, mask = disc
    scores = summarise([score_map(np.float32(mask), mask)])
    assert scores.mae == 0
    for name in ("max_f", "adaptive_f", "s_measure", "max_e", "weighted_f", "iou", "dice"):
        assert getattr(scores, name) == pytest.approx(1), name


@pytest.mark.parametrize("where", [np.s_[:, -1], np.s_[-1], np.s_[-1, -1], np.s_[0, 0]])
def test_object_on_the_frame(where):
    mask = np.zeros((20, 30), bool)
    mask[where] = True
    assert score_map(np.float32(mask), mask).measures["s_measure"] == pytest.approx(1)


def test_float_map_scores_like_its_8_bit_file_in_any_layout(disc):
    _, mask = disc
    saliency = ndimage.gaussian_filter(np.float32(mask), 5)
    expected = score_map(np.rint(saliency * 255).astype(np.uint8), mask).measures
    saliency, mask = np.asfortranarray(saliency), np.asfortranarray(mask)
    saliency.flags.writeable = mask.flags.writeable = False
    assert score_map(saliency, mask).measures == expected


@pytest.mark.parametrize("at_once", [3, 20])
def test_segments_are_kept_or_dropped_whole(at_once, monkeypatch):
    monkeypatch.setattr("popout.evaluation.measures.segments.PIXELS_AT_ONCE", at_once)
    segments = np.arange(5, dtype=np.int32).repeat(4)[None]
    saliency, mask = np.zeros((1, 20), np.float32), np.zeros((1, 20), bool)
    saliency[0, [0, 1, 2, 4]] = 1  # The segments' means are 0.75 and 0.25; the cut is at 0.4.
    mask[0, 1:7] = True
    measures = score_map(saliency, mask, segments).measures
    assert (measures["segment_precision"], measures["segment_recall"]) == (3 / 4, 3 / 6)
    assert measures["segment_f"] == pytest.approx(1.3 * 0.375 / (0.225 + 0.5))


def test_a_large_map_needs_under_16_bytes_a_pixel(mask, saliency):
    mask, saliency = (
        part.repeat(12, 0).repeat(12, 1) for part in (mask, saliency / np.float32(255))
    )
    segments = mask.astype(np.int32)
    score_map(saliency[::12, ::12], mask[::12, ::12])  # Compiles the kernels.
    tracemalloc.start()
    try:
        score_map(saliency, mask, segments)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 16 * mask.size


def test_mean_of_f_and_f_of_means_differ():
    mask = np.arange(40)[None] < 8
    too_small, too_large = (np.float32(np.arange(40)[None] < end) for end in (2, 16))
    scores = summarise([score_map(too_small, mask), score_map(too_large, mask)])
    mean_of_f = (1.3 * 0.25 / 0.55 + 1.3 * 0.5 / 1.15) / 2
    f_of_means = 1.3 * 0.75 * 0.625 / (0.3 * 0.75 + 0.625)
    assert (scores.max_f, scores.adaptive_f) == pytest.approx((mean_of_f,) * 2)
    assert (scores.max_f_of_means, scores.adaptive_f_of_means) == pytest.approx((f_of_means,) * 2)


@pytest.mark.parametrize(
    ("saliency", "mask", "message"),
    [
        (np.zeros((2, 3)), np.zeros((3, 2), bool), "shape"),
        (np.zeros((2, 3)), np.zeros((2, 3), np.uint8), "boolean"),
        (np.full((2, 3), np.nan), np.zeros((2, 3), bool), "NaN"),
    ],
)
def test_unusable_arrays(saliency, mask, message):
    with pytest.raises(InputError, match=message):
        score_map(saliency, mask)
