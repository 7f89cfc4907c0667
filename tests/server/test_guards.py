import errno
import logging
import mimetypes
import signal
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from popout.server import api
from popout.server.start import listening_socket
from popout.server.workers import Workers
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
from tests.waiting import PATIENCE


def test_a_declared_size_over_the_limit_is_refused_before_any_upload(address):
    upload = unfinished_upload(address, b"", {"Content-Length": "50000001"})
    assert answer_to(upload) == (413, "the upload is larger than the limit of 50 megabytes")


def test_a_client_that_reads_only_after_sending_gets_the_refusal(serve, monkeypatch):
    monkeypatch.setattr("popout.server.uploads._LINGER_SECONDS", PATIENCE)
    url, body = f"{serve(max_megabytes=1)}/api/detect", OPENING + bytes(30_000_000)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        opener.open(urllib.request.Request(url, body, {"Content-Type": FORM}))


def test_an_upload_of_unknown_size_is_cut_off_at_the_limit(serve):
    chunk = OPENING + bytes(20_000)
    start = b"%x\r\n%s\r\n" % (len(chunk), chunk)
    upload = unfinished_upload(serve(max_megabytes=0.01), start, {"Transfer-Encoding": "chunked"})
    assert answer_to(upload)[0] == 413


@pytest.mark.parametrize("format", ["png", "jpeg", "tiff", "bmp", "gif"])
def test_too_many_pixels_are_refused_from_the_first_bytes(serve, format):
    start = OPENING + noise(400, format)[:4000]
    upload = unfinished_upload(serve(max_megapixels=0.1), start, {"Content-Length": "1000000"})
    status, cause = answer_to(upload)
    assert status == 413
    assert cause.startswith("file: 400x400 is larger than the limit of 0.1 megapixels")


def test_the_pixel_limit_holds_for_every_picture(serve):
    address = serve(max_megapixels=0.001)
    for route, field in [("detect", "file"), ("refine", "prior"), ("cutout", "background")]:
        files = {"file": noise(20), field: noise(40, "webp")}
        answer = HTTP.post(f"{address}/api/{route}", files=files)
        assert answer.status_code == 413
        assert answer.json()["detail"].startswith(field)


def test_a_stalled_upload_gives_up_its_place(serve, monkeypatch):
    address = serve(queue=0)
    with monkeypatch.context() as patch:
        patch.setattr("popout.server.connections.STALL_SECONDS", 0.05)
        assert answer_to(unfinished_upload(address, OPENING, {"Content-Length": "999"}))[0] == 408
    assert detect(address).status_code == 200


@pytest.mark.parametrize(
    ("kind", "body", "status"),
    [
        ("image/png", noise(20), 415),
        ("application/json", b'{"file": "a.png"}', 415),
        ("multipart/form-data", OPENING, 400),
        ("multipart/form-data; boundary=" + "e" * 5000, OPENING, 400),
        (FORM, b"no parts at all", 400),
        (FORM, OPENING + noise(20), 400),
        (FORM, b"", 400),
    ],
    ids=["bare", "json", "no boundary", "long boundary", "no parts", "unclosed", "empty"],
)
def test_a_body_that_is_no_form_is_refused(address, kind, body, status):
    headers = {"Content-Type": kind}
    answer = HTTP.post(f"{address}/api/detect", content=body, headers=headers)
    assert answer.status_code == status
    assert answer.json()["detail"]


@pytest.fixture
def held(monkeypatch):
    """Work waits for `release`, and each piece that starts is counted."""
    started, release, work = threading.Semaphore(0), threading.Event(), api._work

    def waiting(*arguments):
        started.release()
        release.wait(PATIENCE)
        return work(*arguments)

    monkeypatch.setattr(api, "_work", waiting)
    yield started, release
    release.set()


def test_a_full_queue_says_when_to_retry_and_recovers(serve, held):
    address, (started, release) = serve(jobs=1, queue=0), held
    with ThreadPoolExecutor() as pool:
        first = pool.submit(detect, address)
        assert started.acquire(timeout=PATIENCE)
        refused = detect(address)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert HTTP.get(f"{address}/health").status_code == 200
        release.set()
        assert first.result().status_code == 200
    assert detect(address).status_code == 200


def test_waiting_work_is_dropped_when_its_client_leaves(serve, held, monkeypatch):
    async def noted(*arguments):
        queued.set()
        try:
            return await run(*arguments)
        finally:
            ended.set()

    address, (started, release) = serve(jobs=1), held
    queued, ended, run = threading.Event(), threading.Event(), Workers.run
    body = OPENING + noise(20) + CLOSING
    with ThreadPoolExecutor() as pool:
        pool.submit(detect, address)
        assert started.acquire(timeout=PATIENCE)
        monkeypatch.setattr(Workers, "run", noted)
        with unfinished_upload(address, body, {"Content-Length": str(len(body))}):
            assert queued.wait(PATIENCE)
        assert ended.wait(PATIENCE)
        release.set()
    assert detect(address).status_code == 200
    assert [started.acquire(blocking=False) for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
        {"Host": "site.example", "Origin": "http://site.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.site.example"},
        {"Host": "["},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "http://site.example", "X-Forwarded-Host": "site.example"},
        {"Origin": "http://192.0.2.7:81", "X-Forwarded-Host": "192.0.2.7:80"},
    ],
)
def test_other_sites_are_refused(address, headers):
    answer = detect(address, **headers)
    assert answer.status_code == 403
    assert not [name for name in answer.headers if name.startswith("access-control")]


def test_our_own_names_are_admitted(serve):
    address = serve(host_names=("Photos.example",))
    for host in ("localhost:80", "[::1]:80", "192.0.2.7", "photos.example"):
        assert detect(address, Host=host, Origin=f"https://{host}").status_code == 200


def test_a_proxy_may_rewrite_the_host_on_plain_http(serve):
    address, origin = serve(host_names=("photos.example",)), "http://photos.example:8080"
    assert detect(address, Origin=origin).status_code == 200
    assert detect(address, Origin=origin, Host="photos.example").status_code == 200
    assert detect(address, Origin=origin, **{"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert detect(address, Origin="http://site.example").status_code == 403
    forwarded = {"Origin": "http://192.0.2.7:81", "X-Forwarded-Host": "192.0.2.7:81"}
    assert detect(address, **forwarded).status_code == 200


def test_a_full_temporary_folder_is_the_servers_fault(address, monkeypatch, caplog):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    monkeypatch.setattr("popout.server.gate.TemporaryFile", full)
    monkeypatch.setattr(logging.getLogger("uvicorn.error"), "handlers", [caplog.handler])
    answer = HTTP.post(f"{address}/api/detect", files={"file": noise(1200)})
    assert answer.status_code == 507
    assert "No space left on device" in caplog.text
    monkeypatch.setattr("popout.server.gate._MOST_BYTES_IN_MEMORY", 0)
    assert detect(address).status_code == 200


@pytest.mark.parametrize(
    ("parts", "cause"),
    [([("a", bytes(9))] * 20, "too many files"), ([("a", (None, "x" * 9999))] * 50, "too long")],
    ids=["files", "text"],
)
def test_many_small_parts_cannot_fill_the_memory(address, parts, cause):
    answer = HTTP.post(f"{address}/api/detect", files=parts)
    assert answer.status_code == 400
    assert cause in answer.text


def test_media_types_do_not_depend_on_the_system(serve):
    for extension in (".js", ".css", ".html"):
        mimetypes.add_type("text/plain", extension)
    address = serve()
    for path, kind in [
        ("", "html"),
        ("page/main.js", "javascript"),
        ("page/base.css", "css"),
        ("swagger/swagger-ui-bundle.js", "javascript"),
    ]:
        answer = HTTP.get(f"{address}/{path}")
        assert answer.headers["content-type"].startswith(f"text/{kind}")


def test_the_command_serves_on_loopback_until_interrupted():
    program = [sys.executable, "-c", "from popout.cli import main; main()", "serve", "-p", "0"]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = next(line for line in server.stderr if line.startswith("Serving"))
            address = greeting.split()[2].rstrip(",")
            assert address.startswith("http://127.0.0.1:")
            assert detect(address).status_code == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read() == ""
    assert server.returncode == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--port {taken}", "cannot listen"),
        ("--port 0 --model none.popout", "none.popout"),
        ("--port 0 --model a/x.popout --model b/x.popout", "another model is named 'x'"),
        ("--port 0 --method fsat", "unknown method"),
        ("--port 0 --max-megabytes nan", "above 0"),
    ],
)
def test_a_wrong_start_is_one_line(popout_command, options, cause):
    with listening_socket("127.0.0.1", 0) as taken:
        words = options.format(taken=taken.getsockname()[1]).split()
        status, _, errors = popout_command("serve", *words)
    assert status in (1, 2)
    (line,) = errors.splitlines()
    assert cause in line


def test_a_format_whose_cost_has_no_bound_is_not_decoded(address):
    files = {"file": noise(20, "jpeg2000")}
    answer = HTTP.post(f"{address}/api/detect", files=files)
    assert answer.status_code == 422
    assert "not JPEG, PNG" in answer.json()["detail"]
