"""The benchmarks of int8, which reach behind popout's public names."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.methods import int8


def test_best_is_scored_in_both_kinds_of_arithmetic(tiny_duts, dinov2_weights, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["int8", str(tiny_duts)])
    int8.main()
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    assert [name for name, *_ in rows] == ["float32", "int8"]
    assert all(float(s_measure) > 0.9 for _, _, s_measure, _ in rows)


def test_telemetry_is_off_before_a_benchmark_imports_onnx_runtime(tmp_path):
    stand_in = 'import os; raise SystemExit(os.environ.get("ORT_DISABLE_TELEMETRY") != "1")'
    (tmp_path / "onnxruntime.py").write_text(stand_in)
    variables = os.environ | {"ORT_DISABLE_TELEMETRY": "0", "PYTHONPATH": str(tmp_path)}
    program = [sys.executable, "-m", "benchmarks.methods.static_int8"]
    subprocess.run(program, cwd=Path(__file__).parents[2], env=variables, check=True)
