import threading
from concurrent.futures import ThreadPoolExecutor

from popout.locked_cache import locked_cache


def test_a_slow_load_happens_once_and_holds_up_no_other_key():
    started, finish, loads = threading.Event(), threading.Event(), []

    @locked_cache
    def load(name):
        loads.append(name)
        if name == "slow":
            started.set()
            finish.wait(60)
        return [name]

    ready = load("ready")
    with ThreadPoolExecutor(5) as pool:
        slow = [pool.submit(load, "slow") for _ in range(3)]
        started.wait(60)
        try:
            assert pool.submit(load, "ready").result(30) is ready
            assert pool.submit(load, "new").result(30) == ["new"]
        finally:
            finish.set()
    assert slow[0].result() is slow[1].result() is slow[2].result()
    assert loads == ["ready", "slow", "new"]
