"""Photos that the server keeps between requests, pointing at them, and their previews."""

import gc
import io
import logging
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

import popout
from popout.detail.stage import DetailStage
from popout.networks import sam
from popout.server.photos import KeptPhoto, held_bytes
from popout.tasks import Cutout, Task
from tests.server.asking import JSON, Client, encoded
from tests.server.page.driving import ASTRONAUT, COFFEE, DISCS, WALL, decoded, two_discs
from tests.waiting import PATIENCE, eventually


class Editor(Client):
    def send_form(self, route, headers=None, **fields):
        """Bytes go as files."""
        parts = {
            name: value if isinstance(value, bytes) else (None, str(value))
            for name, value in fields.items()
        }
        return self.post(route, files=parts, headers=headers)

    def keep(self, content):
        return self.send_form("photos", file=content).raise_for_status().json()["photo"]

    def has(self, token):
        return self.send_form("preview", photo=token, method="center").status_code == 200


@pytest.fixture
def client_of():
    with ExitStack() as clients:
        yield lambda address: clients.enter_context(Editor(f"{address}/api"))


@pytest.fixture
def client(client_of, address):
    return client_of(address)


@pytest.fixture
def calls(monkeypatch):
    """Gives a list that grows with each call of a method."""

    def counted(owner, name):
        made, method = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: made.append(name) or method(*a, **k))
        return made

    return counted


def strokes(colour):
    picture = np.zeros((120, 160, 4), np.uint8)
    picture[10:70, 40:50] = (colour, colour, colour, 255)
    return encoded(picture)


def test_a_token_gives_what_the_file_gives_whatever_came_before(client, sam_weights):
    token, mask = client.keep(DISCS), encoded(two_discs()[..., 2] > 150)
    both = encoded(two_discs()[..., 1] < 95)
    requests = [
        ("cutout", {}),
        ("cutout", {"masks": both}),
        ("cutout", {"masks": both, "keep": "largest"}),
        ("cutout", {"at": "240,110"}),
        ("cutout", {"at": "240,110", "add": "90,120", "remove": "50%,5%"}),
        ("cutout", {"box": "30,60,150,180"}),
        ("detect", {"strokes": strokes(255)}),
        ("detect", {"strokes": strokes(0)}),
        ("detect", {"masks": mask}),
        ("detect", {"method": "ft"}),
        ("refine", {"prior": both}),
        ("crop", {"aspect": "9:16"}),
    ]
    fresh = [client.send_form(route, file=DISCS, **fields).content for route, fields in requests]
    assert [
        asked for asked, each in zip(requests, fresh, strict=True) if fresh.count(each) > 1
    ] == []
    for (route, fields), expected in reversed(list(zip(requests, fresh, strict=True))):
        assert client.send_form(route, photo=token, **fields).raise_for_status().content == expected


def test_one_request_points_as_the_library_does(client, sam_weights):
    subject = popout.detect(DISCS, threads=1).select(at=[(240, 110)]).edit(add=[(90, 120)])
    expected = subject.paint(strokes(0)).alpha_image()
    fields = {"at": "240,110", "add": "90,120", "strokes": strokes(0), "alpha": True}
    answer = client.send_form("detect", file=DISCS, **fields)
    assert Image.open(io.BytesIO(answer.content)).tobytes() == expected.tobytes()
    outside = client.send_form("cutout", file=DISCS, at="320,0")
    assert outside.status_code == 422 and "outside the photo" in outside.text


def test_clicks_share_one_analysis_and_a_draft_needs_no_matte(client, calls, sam_weights):
    detections, embeddings = calls(Task, "detected"), calls(sam.Sam, "embedding")
    mattes, token = calls(DetailStage, "__call__"), client.keep(DISCS)

    def draft(point):
        return client.send_form("preview", photo=token, remove=point).raise_for_status().content

    with ThreadPoolExecutor() as pool:
        drafts = list(pool.map(draft, ["90,120", "80,110", "100,130", "90,100", "70,120"]))
    assert (len(detections), len(embeddings), len(mattes)) == (1, 1, 0)
    assert decoded(drafts[0])[120, 90, 3] == 0


def test_the_download_for_pointing_holds_no_worker(serve, client_of, monkeypatch, sam_weights):
    client, started, arrived = client_of(serve(jobs=1)), threading.Event(), threading.Event()

    def slow(hardware):
        started.set()
        arrived.wait(PATIENCE)

    monkeypatch.setattr("popout.server.api.load_sam", slow)
    with ThreadPoolExecutor() as pool:
        click = pool.submit(client.send_form, "preview", file=DISCS, at="90,120")
        assert started.wait(PATIENCE)
        assert client.send_form("cutout", file=DISCS, strokes=strokes(0)).status_code == 200
        assert not click.done()
        arrived.set()
        assert click.result().status_code == 200


def test_previews_are_small_and_show_the_subject(client):
    token, subject = client.keep(COFFEE.read_bytes()), popout.detect(COFFEE)

    def preview(show, side=300):
        return decoded(client.send_form("preview", photo=token, show=show, side=side).content)

    assert np.abs(preview("photo")[..., :3] - Image.open(COFFEE).reduce(2)).mean() < 5
    assert np.abs(preview("map")[..., 0] - subject.map_image().reduce(2)).mean() < 1
    assert np.mean((preview("draft")[..., 3] > 127) != subject.mask()[::2, ::2]) < 0.01
    matte = decoded(client.send_form("cutout", photo=token).content)[..., 3]
    assert np.array_equal(preview("matte", 9999)[..., 3], matte)
    facts = client.send_form("preview", JSON, file=WALL).json()
    assert facts.items() >= {"size": [80, 60], "found": False, "orientation": 1}.items()


def test_only_its_token_leads_to_a_photo(client, calls, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("uvicorn.error"), "handlers", [caplog.handler])
    detections, (mine, theirs) = calls(Task, "detected"), (client.keep(WALL), client.keep(WALL))
    assert mine != theirs and len(mine) >= 43
    assert client.has(mine) and client.has(theirs) and client.has(mine)
    assert len(detections) == 2

    def answers(token):
        found = [client.send_form(route, photo=token) for route in ("forget", "detect")]
        return [(each.status_code, each.text) for each in found]

    assert answers(mine) == answers(mine) == answers("a guess")
    assert [status for status, _ in answers(mine)] == [204, 410]
    assert client.has(theirs)
    refused = [
        client.send_form(f"detect?photo={theirs}", file=WALL),
        client.send_form("detect", file=WALL, photo=theirs),
        client.send_form("photos", file=WALL, photo=theirs),
    ]
    assert [each.status_code for each in refused] == [400] * 3
    assert theirs not in caplog.text + "".join(each.text for each in refused)


def test_the_least_recently_used_photo_gives_way(serve, client_of, monkeypatch):
    monkeypatch.setattr("popout.server.photos.MOST_PHOTOS", 2)
    client = client_of(serve())
    first, second = client.keep(WALL), client.keep(WALL)
    assert client.has(first)
    assert [client.has(token) for token in (client.keep(WALL), first, second)] == [
        True,
        True,
        False,
    ]


def test_uploads_and_analyses_count_against_the_limit_of_bytes(serve, client_of, calls):
    client, detections = client_of(serve(cache_megabytes=0.1)), calls(Task, "detected")
    small = [client.keep(WALL) for _ in range(4)]
    assert all(map(client.has, small[1:]))  # Each analysis takes about 40 kB.
    assert not client.has(small[0])
    detections.clear()
    large = client.keep(ASTRONAUT.read_bytes())  # Its file fits, and its analysis does not.
    assert client.has(large) and client.has(large) and len(detections) == 2
    assert client.send_form("photos", file=DISCS).status_code == 413


def test_a_photo_that_outgrows_the_cache_keeps_its_analysis_longest(serve, client_of, calls):
    analysed = KeptPhoto(DISCS)
    analysed.subject(Cutout(), []).alpha_image()
    client = client_of(serve(cache_megabytes=1.1 * held_bytes(analysed) / 1e6))
    detections, token = calls(Task, "detected"), client.keep(DISCS)
    for level in (0, 255, 0):
        client.send_form("cutout", photo=token, strokes=strokes(level)).raise_for_status()
    assert len(detections) == 1


def test_an_idle_photo_is_dropped_without_any_request(serve, client_of, monkeypatch):
    def noted(content):
        kept.append(weakref.ref(photo := KeptPhoto(content)))
        return photo

    client, kept = client_of(serve()), []
    monkeypatch.setattr("popout.server.photos.KeptPhoto", noted)
    monkeypatch.setattr("popout.server.photos.IDLE_SECONDS", 0.01)
    token = client.keep(WALL)
    eventually(lambda: kept[0]() is None)
    assert not client.has(token)


def test_the_size_of_a_kept_photo_is_the_memory_that_it_holds(sam_weights):
    def worked_on():
        photo = KeptPhoto(COFFEE.read_bytes())
        for task in (Cutout(), Cutout(at=("50%,30%",), add=("50%,90%",))):
            subject = photo.subject(task, [])
            task.encoded(subject), subject.map, subject.confidence
        return photo

    worked_on()
    tracemalloc.start()
    photo = worked_on()
    gc.collect()
    traced, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # ONNX Runtime's own arrays, such as the embedding, are counted but not traced.
    assert 0.9 * traced < held_bytes(photo) < traced + 12e6
