import tracemalloc

import numpy as np
import pytest
from scipy import stats

from popout.evaluation import score_map, summarise
from popout.evaluation.maps import in_order
from popout.evaluation.summary import margin


def students_margin(values):
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)


@pytest.mark.parametrize("count", [2, 3, 10, 1000, 200_000])
def test_margin_is_students(count):
    values = np.random.default_rng(0).random(count)
    assert margin(values) == pytest.approx(students_margin(values), rel=1e-5)


def test_margin_of_max_f_is_taken_at_the_peak_of_the_set(saliency, mask):
    scores = [score_map(np.roll(saliency, shift), mask) for shift in (-6, 0, 9, 20)]
    evaluation = summarise(scores)
    at_peak = [one.curves["f"][evaluation.curves["f"].argmax()] for one in scores]
    errors = [one.measures["mae"] for one in scores]
    assert evaluation.margins["max_f"] == pytest.approx(students_margin(at_peak), rel=1e-5)
    assert evaluation.as_dict()["mae_margin"] == pytest.approx(students_margin(errors), rel=1e-5)
    assert summarise(scores[:1]).margins == {}


def test_a_change_is_paired_by_photo(saliency, mask):
    before, after = (
        summarise(score_map(np.roll(saliency, shift + step), mask) for shift in (0, 10, 20))
        for step in (0, 1)
    )
    change, paired = after.change_from(before, "mae")
    assert change == pytest.approx(after.mae - before.mae)
    assert paired < change < before.margins["mae"]


def test_a_map_costs_a_summary_under_300_bytes(saliency, mask):
    scores = score_map(saliency, mask)
    summarise([scores] * 2)
    tracemalloc.start()
    try:
        evaluation = summarise([scores] * 1000)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 300 * evaluation.count


def test_threads_work_only_a_little_ahead():
    items = iter(range(1000))
    results = in_order(lambda item: 2 * item, items, 2)
    assert [next(results) for _ in range(3)] == [0, 2, 4]
    assert next(items) < 20
    results.close()
