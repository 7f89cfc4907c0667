"""Clients that send or read slowly, and work that takes long, against a real server."""

import gc
import signal
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest
from fastapi import Response

from popout.detectors.ft import FrequencyTuned
from popout.errors import ModelError
from popout.server import api
from popout.tasks import pipeline_config
from tests.server.asking import (
    CLOSING,
    FORM,
    HTTP,
    OPENING,
    answer_to,
    detect,
    noise,
    unfinished_upload,
)
from tests.waiting import PATIENCE, eventually

ANSWER_BYTES = 20_000_000


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """Only a full queue ends a slow client, however long a test takes."""
    monkeypatch.setattr("popout.server.connections.STALL_SECONDS", 10 * PATIENCE)
    monkeypatch.setattr("popout.server.uploads._LINGER_SECONDS", 10 * PATIENCE)
    monkeypatch.setattr("popout.server.workers.PATIENCE_SECONDS", 0.2)


@contextmanager
def connected(address):
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(PATIENCE)
        client.connect(("127.0.0.1", httpx.URL(address).port))
        yield client


@contextmanager
def idle_reader(address):
    """A client that has been told 200, and reads no further."""
    body = OPENING + noise(20) + CLOSING
    head = f"POST /api/detect HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM}\r\n"
    with connected(address) as client:
        client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        assert client.recv(12) == b"HTTP/1.1 200"
        yield client


def served(address):
    """The first answer that is not a refusal for a full queue."""
    answer = eventually(lambda: (each := detect(address)).status_code != 503 and each)
    return answer.raise_for_status().content


def bytes_left(client):
    count = 0
    with suppress(ConnectionResetError):
        while chunk := client.recv(1 << 20):
            count += len(chunk)
    return count


@pytest.fixture
def large_answers(monkeypatch):
    monkeypatch.setattr(api, "_work", lambda *arguments: Response(bytes(ANSWER_BYTES)))


def test_a_trickling_upload_gives_way_however_fast_it_began(serve):
    address, stop = serve(jobs=1, queue=0), threading.Event()
    upload = unfinished_upload(address, OPENING + bytes(5_000_000), {"Content-Length": "9000000"})

    def trickle():
        while not stop.wait(0.02):
            upload.thing.send(b"x")

    with ThreadPoolExecutor() as pool:
        pool.submit(trickle)
        try:
            assert served(address)
        finally:
            stop.set()
    assert answer_to(upload)[0] == 408


def test_a_slow_upload_is_served_while_there_is_room(address):
    def slowly():
        yield OPENING
        time.sleep(0.4)
        assert detect(address).status_code == 200
        yield noise(20) + CLOSING

    url, headers = f"{address}/api/detect", {"Content-Type": FORM}
    assert HTTP.post(url, content=slowly(), headers=headers).status_code == 200


def test_an_idle_reader_gives_way_and_is_cut_off(serve, large_answers):
    address = serve(jobs=1, queue=0)
    with idle_reader(address) as reader:
        assert served(address) == bytes(ANSWER_BYTES)
        assert bytes_left(reader) < ANSWER_BYTES / 2


def test_unread_answers_do_not_stay_in_memory(serve, large_answers):
    address = serve(jobs=1)
    with ExitStack() as stack:
        tracemalloc.start()
        stack.callback(tracemalloc.stop)
        for _ in range(6):
            stack.enter_context(idle_reader(address))
        # The thread that wrote the last answer to disk lets go of it a moment later.
        eventually(lambda: tracemalloc.get_traced_memory()[0] < ANSWER_BYTES)


def test_a_reader_that_leaves_puts_nothing_in_the_log(serve, large_answers, caplog):
    address = serve(jobs=1, queue=0)
    gc.collect()  # What other tests left behind may log as it goes.
    caplog.clear()
    with idle_reader(address):
        pass
    assert served(address)
    assert caplog.text == ""


def test_a_connection_with_no_whole_request_is_closed(address, monkeypatch):
    monkeypatch.setattr("popout.server.connections.IDLE_SECONDS", 0.2)
    with connected(address) as client:
        client.sendall(b"GET /health HT")
        assert bytes_left(client) == 0


def test_a_model_on_its_way_holds_no_worker_and_a_failure_is_not_kept(serve, monkeypatch):
    address, started, arrived = serve(jobs=1), threading.Event(), threading.Event()

    def download(self, hardware):
        started.set()
        arrived.wait(PATIENCE)
        raise ModelError("no connection")

    def ask():
        url, files = f"{address}/api/detect", {"file": noise(20)}
        return HTTP.post(url, files=files, data={"method": "ft"})

    with ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(FrequencyTuned, "load", download)
        # Another test may have loaded the method.
        patch.setattr(pipeline_config, "_loaded", pipeline_config._loaded.__wrapped__)
        waiting = pool.submit(ask)
        assert started.wait(PATIENCE)
        assert detect(address).status_code == 200
        arrived.set()
        assert waiting.result().status_code == 424
    assert ask().status_code == 200


ENDLESS_WORK = """
import sys, time
from popout.cli import main
from popout.server import api, start

start.STOP_SECONDS = 0.3
start._warm_up = lambda settings: None
api._work = lambda *arguments: (print("working", file=sys.stderr, flush=True), time.sleep(600))
main()
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_neither_a_slow_client_nor_long_work_keeps_the_server_alive(stop):
    program = [sys.executable, "-c", ENDLESS_WORK, "serve", "-p", "0"]
    with (
        subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as server,
        ExitStack() as stack,
    ):
        stack.callback(server.kill)
        address = server.stderr.readline().split()[2].rstrip(",")
        body = OPENING + noise(20) + CLOSING
        for length in (999_999, len(body)):
            stack.enter_context(unfinished_upload(address, body, {"Content-Length": str(length)}))
        assert server.stderr.readline() == "working\n"
        server.send_signal(stop)
        assert server.wait(PATIENCE) in (0, -stop)
        assert server.stderr.read() == ""
