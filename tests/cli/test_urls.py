import math
import re
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image

from tests.films import rolling, video

ODD_NAMES = ["é è/猫 1.JPG", "a#1.jpg", "a?b=c.jpg", "*.jpg", "[ab]/a.jpg", "a::b%20+.jpg"]


@pytest.fixture
def s3_calls(bucket, monkeypatch):
    """The name of each request that s3fs makes."""
    from s3fs import S3FileSystem

    calls, call = [], S3FileSystem._call_s3

    def counted(self, method, *arguments, **options):
        calls.append(method)
        return call(self, method, *arguments, **options)

    monkeypatch.setattr(S3FileSystem, "_call_s3", counted)
    return calls


@pytest.fixture
def web(popout):
    """The host and port of a server of the working directory, and the requests that it got."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append((self.path, self.headers["Authorization"]))

        def send_head(self):
            if "busy" in self.path and len(asked) < 4:
                return self.send_error(503)
            self.path = re.sub("^http://[^/]*", "", self.path)  # As a proxy is asked.
            return self.send_error(403) if "private" in self.path else super().send_head()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=Path.cwd())) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_bucket_gives_what_a_folder_gives(popout, varied, bucket, pictures):
    varied(*(f"in/{name}" for name in [*ODD_NAMES, "b.jpg", "b.png", "._b.jpg", ".x/c.jpg"]))
    Path("in/bad.jpg").touch()
    bucket.upload("in")
    bucket.put("in/", b"")
    bucket.put("in/../escaped.jpg", Path("in/b.jpg").read_bytes())
    local = popout("cutout in -o out --json")
    remote = popout(f"cutout {bucket.url}/in -o {bucket.url}/out --json")
    assert (remote.status, len(pictures("out"))) == (1, 8)
    assert remote.output.decode().replace(f"{bucket.url}/", "") == local.output.decode()
    popout(f"cutout in -o {bucket.url}/up/")
    popout(f"cutout {bucket.url}/in/ -o down")
    assert bucket.pictures("out/") == bucket.pictures("up/") == pictures("down") == pictures("out")


def test_a_video_on_the_web_is_not_held_in_memory(popout, web, monkeypatch):
    video("a b.mp4", rolling(3)[0])
    monkeypatch.setattr("popout.storage.remote.Url.read_bytes", None)
    (record,) = popout(f"crop http://{web[0]}/a%20b.mp4?key=1 -a 1:1 -o out/ --json").records
    assert (record["outputs"], record["frames"]) == (["out/a b_1x1.mp4"], 3)
    assert "No such file" in popout(f"crop http://{web[0]}/no.mp4 -a 1:1").errors


def test_single_objects(popout, varied, bucket):
    varied("x/a?#.jpg", "y/a?#.jpg")
    bucket.upload(".")
    first, second = (f"'{bucket.url}/{folder}/a?#.jpg'" for folder in "xy")
    assert popout(f"crop {first} -o {bucket.url}/one/c.webp -a 1:1 -a 2:1").status == 0
    assert list(bucket.pictures("one/")) == ["c_1x1.webp", "c_2x1.webp"]
    outcome = popout(f"detect {first} {second} {first} {bucket.url}/no.jpg -o {bucket.url}/two")
    assert f"{bucket.url}/no.jpg: No such file" in outcome.errors
    assert list(bucket.pictures("two/")) == ["x/a?#.jpg.png", "y/a?#.jpg.png"]


def test_a_second_run_only_lists_and_redoes_what_changed(
    popout, varied, bucket, s3_calls, monkeypatch
):
    # Or a slower run would leave more pieces of its ledger to read.
    monkeypatch.setattr("popout.batch.ledger._SECONDS_A_PIECE", math.inf)
    varied(*(f"in/{number:02}.bmp" for number in range(20)))
    bucket.upload("in")
    line = f"detect {bucket.url}/in -o {bucket.url}/out --json"
    first = popout(line).records
    s3_calls.clear()
    assert popout(line).records == [{**record, "status": "skipped"} for record in first]
    assert 0 < len(s3_calls) < 15
    bucket.put("in/00.bmp", Path("in/19.bmp").read_bytes())
    bucket.objects.Object("out/01.png").delete()
    bucket.put("out/02.png", b"spoilt")
    assert popout(line).statuses == ["done", "done", "failed"] + ["skipped"] * 17
    bucket.objects.Object("out/02.png").delete()
    assert popout(line).statuses.count("done") == 1
    assert set(popout(line).statuses) == {"skipped"}


def test_finished_work_is_stored_while_the_run_lasts(popout, varied, bucket, monkeypatch):
    varied("in/a.jpg", "in/b.jpg")
    monkeypatch.setattr("popout.batch.ledger._SECONDS_A_PIECE", -1)
    monkeypatch.setattr("popout.batch.ledger.Ledger.close", lambda _: None)
    for status in ("done", "skipped"):
        assert popout(f"detect in -o {bucket.url}/out --json").statuses == [status] * 2


@pytest.mark.parametrize(
    "line",
    [
        "detect s3://B/in/b.png -o s3://B/in/b.png",
        "detect s3://B/in/b.png -o s3a://B/in --force",
        "detect s3://B/in -o s3://B/in/",
        "detect s3://B -o s3://B/",
        "cutout s3://B/in/b.jpg --background s3://B/in/b.png -o s3://B/in/b.png",
    ],
)
def test_no_input_or_original_is_overwritten(line, popout, varied, bucket):
    varied("in/b.jpg", "in/b.png", "in/sub/b.png")
    bucket.upload("in")
    before = bucket.contents()
    assert popout(line.replace("B", bucket.objects.name)).status == 2
    assert bucket.contents() == before


def test_outputs_inside_the_input_are_never_read_back(popout, varied, bucket):
    varied("in/a.jpg")
    bucket.upload("in")
    for folder in ("maps", "maps", "more"):
        assert popout(f"detect {bucket.url}/in -o {bucket.url}/in/{folder}").status == 0
    visible = [key for key in bucket.contents("in/") if "/." not in key]
    assert visible == ["a.jpg", "maps/a.png", "more/a.png"]


def test_photos_and_maps_are_paired_across_stores(popout, varied, bucket, pictures):
    varied("in/a.jpg", "in/x/b.jpg")
    popout("detect in -o maps")
    popout("refine in maps -o out")
    bucket.upload("maps")
    assert popout(f"refine in {bucket.url}/maps -o mixed").status == 0
    bucket.upload("in")
    assert popout(f"refine {bucket.url}/in {bucket.url}/maps -o remote").status == 0
    assert pictures("mixed") == pictures("remote") == pictures("out") != {}


def test_a_model_and_a_background_can_be_urls(popout, varied, bucket, model_file):
    varied("in/a.jpg", "wall.png")
    bucket.put("m.popout", model_file.read_bytes())
    bucket.put("wall.png", Path("wall.png").read_bytes())
    for command, option, local, key in [
        ("detect", "--model", model_file, "m.popout"),
        ("cutout", "--background", "wall.png", "wall.png"),
    ]:
        expected = popout(f"{command} in/a.jpg -o - {option} {local}").output
        assert popout(f"{command} in/a.jpg -o - {option} {bucket.url}/{key}").output == expected
        assert expected
    wrong = popout(f"detect in --json --model {bucket.url}/wall.png")
    assert wrong.errors.startswith(f"popout: {bucket.url}/wall.png: not a popout model")


def test_a_huge_object_is_refused_from_its_start(popout, bucket, monkeypatch):
    from popout.storage.remote import Url

    Image.new("RGB", (2000, 1000)).save("big.bmp")
    bucket.upload(".")
    monkeypatch.setattr("popout.io.fetch._LARGE_BYTES", 2**21)
    sizes, read = [], Url.read_bytes
    monkeypatch.setattr(Url, "read_bytes", lambda *a: sizes.append(len(read(*a))) or read(*a))
    assert "limit of 1 mega" in popout(f"detect {bucket.url} --json --max-megapixels 1").errors
    assert sizes == [2**20]


def test_a_store_with_folders_gets_whole_files_by_renaming(popout, varied, monkeypatch):
    from fsspec.implementations.memory import MemoryFileSystem

    def torn(self, path, content, **_):
        write(self, path, content[:10])
        if b"PNG" in content:
            raise OSError("connection reset")

    varied("in/a.jpg")
    monkeypatch.setattr(MemoryFileSystem, "store", {})
    assert popout("detect in -o memory://out").status == 0
    before = MemoryFileSystem().cat_file("/out/a.png")
    write = MemoryFileSystem.pipe_file
    monkeypatch.setattr(MemoryFileSystem, "pipe_file", torn)
    assert (
        "cannot be written: connection reset" in popout("detect in -o memory://out --mask").errors
    )
    assert MemoryFileSystem().cat_file("/out/a.png") == before
    assert not [name for name in MemoryFileSystem.store if name.endswith(".part")]


def test_web_addresses_are_sent_whole_and_shown_without_secrets(popout, varied, web, pictures):
    host, asked = web
    varied("in/a b.jpg")
    popout("detect in -o local")
    urls = [
        f"'http://me:SECRET@{host}/{path}?signature=SECRET%2F'"
        for path in ("in/a%20b.jpg", "private.jpg", "missing.jpg")
    ]
    outcome = popout(f"detect {' '.join(urls)} -o out --json")
    assert outcome.statuses == ["done", "failed", "failed"]
    assert "403" in outcome.records[1]["error"]
    assert ("/in/a%20b.jpg?signature=SECRET%2F", "Basic bWU6U0VDUkVU") in asked
    assert pictures("out") == pictures("local")
    shown = outcome.output + outcome.errors.encode() + Path("out/.popout-ledger").read_bytes()
    assert b"SECRET" not in shown


def test_a_busy_web_server_is_asked_again(popout, varied, web, monkeypatch):
    monkeypatch.setattr("popout.storage.remote._SECONDS_BEFORE_RETRIES", (0, 0, 0))
    host, asked = web
    varied("busy.jpg")
    assert popout(f"detect http://{host}/busy.jpg --json").statuses == ["done"]
    assert len(asked) == 5


def test_web_addresses_go_through_the_users_proxy(popout, varied, web, monkeypatch):
    host, asked = web
    varied("a.jpg")
    for name in ("http_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTP_PROXY", f"http://{host}")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outcome = popout(f"detect http://127.0.0.1:{deaf.getsockname()[1]}/a.jpg --json")
    assert outcome.statuses == ["done"]
    assert asked


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("detect s4://b/in --json", 2, "knows no s4://"),
        ("detect gs://b/in --json", 1, "install gcsfs"),
        ("detect s3://missing/in --json", 1, "s3://missing/in: No such"),
        ("detect s3://key:SEC/RET@b/in --json", 2, "%2F"),
        ("detect s3://key:SECRET@b/in --json", 1, "s3://b/in: "),
        ("detect a.jpg -o s3://missing/out", 1, "bucket does not exist"),
        ("detect a.jpg -o http://127.0.0.1/a.png", 2, "can only be read"),
    ],
)
def test_a_bad_url_is_one_line(line, status, message, popout, varied, s3, monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    varied("a.jpg")
    outcome = popout(line)
    assert (outcome.status, outcome.errors.count("\n")) == (status, 1)
    assert message in outcome.errors
    assert "SEC" not in outcome.errors


@pytest.mark.parametrize("line", ["memory://a.jpg", "a.jpg --scheduler tcp://127.0.0.1:1"])
def test_a_missing_extra_is_named(line, popout, monkeypatch):
    monkeypatch.setattr("popout.extras.find_spec", lambda _: None)
    assert 'pip install "popout[cluster]"' in popout(f"detect {line} --json").errors


def test_local_files_need_neither_fsspec_nor_dask(varied):
    varied("a.jpg")
    program = (
        "import sys; sys.modules.update(fsspec=None, dask=None, distributed=None)\n"
        "from popout.cli import main; main()"
    )
    line = ["detect", f"file://{Path.cwd()}/a.jpg", "-o", "out", "--method", "center"]
    subprocess.run([sys.executable, "-c", program, *line], check=True)
    assert Path("out/a.png").is_file()
