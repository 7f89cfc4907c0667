"""A benchmark that reaches behind the public names, and so breaks unseen when they change."""

import sys

from benchmarks.methods import int8


def test_best_is_scored_in_both_kinds_of_arithmetic(tiny_duts, dinov2_weights, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["int8", str(tiny_duts)])
    int8.main()
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    assert [name for name, *_ in rows] == ["float32", "int8"]
    assert all(float(s_measure) > 0.9 for _, _, s_measure, _ in rows)
