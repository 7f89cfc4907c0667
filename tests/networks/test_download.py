"""First use of the backbone, against a hub of our own on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import popout
from popout.networks import hub

CONTENT = bytes(range(256)) * 4096
FIND_WEIGHTS = "from popout.networks.hub import DINOV2; print(DINOV2.path())"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, str(self.headers)))
        if self.server.refusal and self.headers["Authorization"] != "Bearer hf_member":
            return self.send_error(self.server.refusal)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
        self.send_header("X-Repo-Commit", hub.DINOV2.revision)
        return self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT[: len(CONTENT) // 2])
        self.server.halfway.set()
        self.server.go_on.wait(60)
        self.wfile.write(CONTENT[len(CONTENT) // 2 :])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.refusal = [], None
        server.halfway, server.go_on = threading.Event(), threading.Event()
        server.handle_error = lambda *arguments: None  # A killed client breaks the pipe.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.go_on.set()
        server.shutdown()


@pytest.fixture
def start(server, tmp_path):
    ours = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(("HF_", "POPOUT_")) or name.lower().endswith("_proxy"))
    }
    ours |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}

    def start(code=FIND_WEIGHTS, **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-c", code], env=ours | variables, **pipes)

    return start


def found(process):
    return Path(process.communicate()[0].strip()).read_bytes()


def test_two_first_runs_share_a_sound_file_and_a_third_asks_for_nothing(server, start):
    first, second = start(), start()
    assert server.halfway.wait(60)
    server.go_on.set()
    assert found(first) == found(second) == CONTENT
    server.requests.clear()
    assert found(start()) == CONTENT
    assert not server.requests


def test_a_killed_download_leaves_a_sound_cache(server, start):
    killed = start()
    assert server.halfway.wait(60)
    killed.kill()
    killed.communicate()
    server.go_on.set()
    assert found(start()) == CONTENT


def test_offline_and_uncached_the_error_names_fast(start):
    process = start("import popout; popout.Pipeline('best')", HF_HUB_OFFLINE="1")
    message = process.communicate()[1].splitlines()[-1]
    assert "ModelError" in message
    assert "offline" in message
    assert "'fast'" in message


def test_a_download_asks_for_one_file_and_does_not_tell_who_asks(server, start):
    server.go_on.set()
    assert found(start(HF_TOKEN="hf_secret")) == CONTENT
    for path, headers in server.requests:
        assert path.endswith(hub.FILE_NAME)
        assert "hf_secret" not in headers


@pytest.mark.parametrize("refusal", [401, 404])
def test_a_mirror_that_asks_gets_the_token(server, start, refusal):
    server.refusal = refusal
    server.go_on.set()
    assert found(start(HF_TOKEN="hf_member")) == CONTENT


@pytest.mark.parametrize(
    "endpoint", ["https://huggingface.co", "https://HF.co:443/", "https://a.huggingface.co."]
)
def test_the_public_hub_never_gets_the_token(monkeypatch, endpoint):
    asked = []

    def refuse(*arguments, token=None, **options):
        asked.append(token)
        raise OSError("refused")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", endpoint)
    monkeypatch.setattr(hub, "_status", lambda error: 401)
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.delenv(hub.DINOV2.folder_variable, raising=False)
    with pytest.raises(popout.ModelError, match="status 401"):
        hub.DINOV2.path()
    assert asked == [False]


def test_a_refusal_is_not_called_offline(server, start):
    server.refusal = 403
    message = start().communicate()[1].splitlines()[-1]
    assert "ModelError" in message
    assert "status 403" in message


def test_a_cache_that_cannot_be_made_is_named(start, tmp_path):
    (tmp_path / "hub").touch()
    message = start().communicate()[1].splitlines()[-1]
    assert "ModelError" in message
    assert str(tmp_path / "hub") in message


@pytest.mark.parametrize("folder", ["absent", "~no such user", "x" * 300, "\0"], ids=range(4))
def test_a_named_folder_without_weights_is_an_error(folder):
    with pytest.raises(popout.ModelError, match=r"holds no model\.safetensors"):
        popout.Pipeline("best", backbone=folder)
