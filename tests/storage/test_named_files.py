import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from popout import SettingError
from popout.storage.writing import check_named_file, claimed_model, write_named_file


def test_a_read_only_file_is_refused_before_the_work(tmp_path):
    report = tmp_path / "scores.csv"
    report.touch(0o444)
    with pytest.raises(SettingError, match="read-only"):
        check_named_file(report, "--csv")
    check_named_file(report, "--csv", force=True)


def test_a_model_is_replaced_only_by_its_own_extension_or_by_force(tmp_path):
    model, other = tmp_path / "new" / "m.popout", tmp_path / "other.popout"
    other.write_bytes(b"other")
    with claimed_model(model):
        write_named_file(model, b"first")
    for add in (None, other):
        with pytest.raises(SettingError, match=r"--add.*--force"), claimed_model(model, add=add):
            pass
    for allowed in ({"add": model.parent / ".." / "new" / "m.popout"}, {"force": True}):
        with claimed_model(model, **allowed):
            pass
    assert [path.name for path in model.parent.iterdir()] == ["m.popout"]


def test_extensions_at_the_same_time_lose_nothing(tmp_path):
    def extend(example):
        together.wait()
        with claimed_model(model, add=model):
            earlier = model.read_bytes()
            time.sleep(0.01)
            write_named_file(model, earlier + bytes([example]))

    model, together = tmp_path / "m.popout", threading.Barrier(6)
    model.write_bytes(b"\0")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(extend, range(1, 7)))
    assert sorted(model.read_bytes()) == list(range(7))
