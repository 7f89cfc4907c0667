"""A cache that is warm, damaged, stale, unwritable or open to other users."""

import logging
import os
import runpy
import tempfile

import numba
import numpy as np
import pytest

SOURCE = """
from popout.kernel import kernel
FACTOR = {}
@kernel
def scaled(value):
    return FACTOR * value
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Loads a kernel anew, as another process would, and tells whether it had to compile."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr("popout.kernel_cache.user_cache_dir", lambda: tmp_path / "home" / "cache")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def compiles(value=3, factor=2):
        (tmp_path / "module.py").write_text(SOURCE.format(factor))
        scaled = runpy.run_path(str(tmp_path / "module.py"))["scaled"]
        assert scaled(value) == factor * value
        return bool(scaled._dispatcher.stats.cache_misses)

    return compiles


@pytest.fixture
def block(tmp_path):
    """A file in a folder's place stops root as well."""
    return lambda *names: [(tmp_path / name).touch() for name in names]


def stored(folder):
    return list(folder.rglob("*.kernel"))


def test_each_signature_and_each_source_compiles_once(run):
    cases = [(3, 2), (np.float32(0.5), 2), (3, 5)]
    assert [run(*case) for case in cases * 2] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:900] + b"?" + old[901:]])
def test_a_damaged_file_is_replaced(run, tmp_path, damage):
    run()
    (path,) = stored(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [True, False]


@pytest.mark.parametrize(
    ("blocked", "used"), [(["__pycache__"], "home"), (["__pycache__", "home"], "temporary")]
)
def test_the_next_folder_is_used_if_one_cannot_be_written(run, block, tmp_path, blocked, used):
    block(*blocked)
    assert [run(), run()] == [True, False]
    assert stored(tmp_path) == stored(tmp_path / used)


def test_with_no_folder_it_compiles_each_time_and_logs_why(run, block, monkeypatch):
    block("__pycache__", "home", "temporary")
    said = []
    monkeypatch.setattr(logging.getLogger("popout.kernel_cache"), "info", said.append)
    assert [run(), run()] == [True, True]
    assert "NUMBA_CACHE_DIR" in said[-1]


@posix
@pytest.mark.parametrize("opened", [0, 1], ids=["folder", "parent"])
def test_no_code_is_loaded_from_where_others_can_write(run, block, tmp_path, opened):
    block("__pycache__", "home")
    run()
    (path,) = stored(tmp_path)
    path.parents[opened].chmod(0o777)
    assert run()


@posix
def test_no_code_is_loaded_from_another_users_folder(run, block, tmp_path, monkeypatch):
    block("__pycache__", "home")
    run()
    (path,) = stored(tmp_path)
    other = os.geteuid() + 1
    path.parent.rename(path.parent.with_name(f"popout-{other}"))
    monkeypatch.setattr(os, "geteuid", lambda: other)
    assert run()
