"""Many photos: taking them in, reviewing them, keeping the work, and downloading it all."""

import io
import socket
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import popout
from benchmarks.frontends.browser import settled
from tests.server.asking import encoded
from tests.server.conftest import running
from tests.server.page.driving import (
    BLUE,
    COFFEE,
    DISCS,
    GROUND,
    RED,
    WALL,
    button,
    choose,
    click,
    decoded,
    downloaded,
    holds,
    open_photo,
    pick,
    reload,
    shown,
    two_discs,
    unzipped,
)

FLIPPED = encoded(two_discs()[::-1], "jpeg")


def names(page):
    return page.locator("#list .name")


def standings(page):
    return page.locator("#list .standing")


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_dropping_and_pasting(visit, event):
    page = visit()
    page.evaluate(
        """([event, content]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(content)], "wall.png"));
            document.body.dispatchEvent(event === "drop"
                ? new DragEvent("drop", { dataTransfer: data, bubbles: true })
                : new ClipboardEvent("paste", { clipboardData: data, bubbles: true }));
        }""",
        [event, list(WALL)],
    )
    expect(page.get_by_role("radio", name="wall.png, No subject")).to_be_checked()


def test_a_dropped_folder_gives_its_photos(visit, tmp_path):
    for name in ("10.png", "9.png", "more/a.PNG", "notes.txt", "._9.png", ".cache/b.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(WALL)
    page = visit()
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
    expect(names(page)).to_have_text(["9.png", "10.png", "a.PNG"])
    expect(standings(page)).to_have_text(["No subject"] * 3)


def test_photos_to_check_are_marked_counted_and_stepped_through(visit, monkeypatch):
    (low, unsure), (high, sure) = sorted(
        (popout.detect(each).confidence, each) for each in (DISCS, COFFEE.read_bytes())
    )
    monkeypatch.setattr("popout.server.preview.DOUBTFUL_BELOW", (low + high) / 2)
    page = visit(failing_requests=True)
    contents = (sure, unsure, sure, WALL, b"words")
    files = [f"PXL_20260314_0935{number}.jpg" for number in range(12340, 12345)]
    choose(page, *zip(files, contents, strict=True))
    expect(standings(page)).to_have_text(["Ready", "Doubtful", "Ready", "No subject", "Failed"])
    expect(page.locator("#count")).to_have_text("5 photos")
    expect(page.locator("#tally")).to_have_text("1 doubtful, 1 with no subject, 1 failed")
    end, entry = (
        page.locator(f"#list {part}").first.bounding_box() for part in ("bdi + bdi", "label")
    )
    assert "12340" in page.locator("#list bdi + bdi").first.inner_text()
    assert end["x"] + end["width"] <= entry["x"] + entry["width"]

    for step, index in (("Next", 1), ("Next", 3), ("Next", 4), ("Next", 1), ("Previous", 4)):
        button(page, f"{step} to check").click()
        expect(page.locator("#name")).to_have_text(files[index])
    page.keyboard.press("n")
    button(page, "Looks good").dblclick()
    expect(page.locator("#name")).to_have_text(files[3])
    expect(standings(page)).to_have_text(["Ready", "Approved", "Ready", "No subject", "Failed"])


def test_a_double_click_removes_one_photo_and_undo_brings_it_back(visit):
    page = visit()
    choose(page, ("a.png", WALL), ("b.png", DISCS), ("c.png", WALL))
    open_photo(page, "b.png")
    settled(page)
    click(page, "Brush", GROUND)
    button(page, "Remove photo").dblclick()
    expect(names(page)).to_have_text(["a.png", "c.png"])
    page.keyboard.press("Control+z")
    expect(names(page)).to_have_text(["a.png", "b.png", "c.png"])
    settled(page)
    assert holds(page, GROUND) == [True]
    reload(page)
    expect(standings(page)).to_have_text(["No subject", "Fixed", "No subject"])


def test_a_method_belongs_to_its_photo_until_it_is_spread_to_unchecked_ones(visit):
    def methods():
        for name in "abcd":
            open_photo(page, name)
            yield page.locator("#finder-name").inner_text()

    page = visit()
    choose(page, *((name, DISCS) for name in "abcd"))
    settled(page)
    button(page, "Looks good").click()
    open_photo(page, "b")
    settled(page)
    click(page, "Erase", RED)
    open_photo(page, "d")
    page.get_by_text("Method: fast").click()
    page.get_by_label("Method", exact=True).select_option("ft")
    assert list(methods()) == ["fast", "fast", "fast", "ft"]
    button(page, "Use for other photos too").click()
    assert list(methods()) == ["fast", "fast", "ft", "ft"]
    expect(page.get_by_role("form", name="This photo").get_by_label("Refine")).to_be_visible()
    expect(page.get_by_role("form", name="All photos").get_by_label("Shadow")).to_be_visible()


def test_work_survives_a_reload_until_it_is_cleared(visit):
    page = visit()
    choose(page, ("wall.png", WALL), ("discs.png", DISCS))
    open_photo(page, "discs.png")
    settled(page)
    click(page, "Erase", RED)
    pick(page, "Picture")
    page.set_input_files("[name=picture]", COFFEE)
    page.get_by_label("Other shape").fill("3:2")
    before = unzipped(downloaded(page, "Download all")[1])

    reload(page)
    expect(standings(page)).to_have_text(["No subject", "Fixed"])
    expect(page.locator("#name")).to_have_text("discs.png")
    assert unzipped(downloaded(page, "Download all")[1]) == before

    page.once("dialog", lambda dialog: dialog.dismiss())
    button(page, "Clear all").click()
    expect(names(page)).to_have_count(2)
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Clear all").click()
    expect(button(page, "Choose photos")).to_be_focused()
    reload(page)
    choose(page, ("new.png", WALL))
    expect(names(page)).to_have_text(["new.png"])
    expect(page.get_by_label("Transparent")).to_be_checked()


def test_a_browser_that_cannot_save_says_so_and_asks_before_leaving(visit):
    refuse = "IDBObjectStore.prototype.put = () => { throw new Error('full'); }"
    page = visit(before=lambda page: page.add_init_script(refuse))
    choose(page, ("discs.png", DISCS))
    expect(page.locator("#notice")).to_contain_text("cannot save all of your work")
    pick(page, "Cut-out")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as asked:
        page.evaluate("location.reload()")
    assert asked.value.type == "beforeunload"


@pytest.fixture
def port():
    """One that no other process is given while the test's server is down."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a port that two sockets can hold")
def test_work_goes_on_after_the_server_is_restarted(port, visit, api):
    with running(port) as address:
        page = visit(f"{address}/", failing_requests=True)
        choose(page, ("a.png", DISCS))
        pick(page, "Cut-out")
        settled(page)
        finished = shown(page, "#picture")
    choose(page, ("b.jpg", FLIPPED))
    expect(page.locator("#outage")).to_contain_text("The server does not answer")
    open_photo(page, "a.png")
    assert np.array_equal(shown(page, "#picture"), finished)
    expect(standings(page)).to_have_text(["Ready", "Waiting"])

    with page.expect_download() as download:
        button(page, "Download all").click()
        with running(port):
            files = unzipped(download.value.path().read_bytes())
            expect(standings(page)).to_have_text(["Ready", "Ready"])
            expect(page.locator("#outage p")).to_be_empty()
    assert len(files) == 6 and files["cutouts/b.png"] == api("cutout", FLIPPED)


def test_a_full_queue_is_waited_out(visit):
    busy = {"status": 503, "headers": {"Retry-After": "0.01"}, "json": {"detail": "full"}}
    page = visit(failing_requests=True)
    page.route("**/api/p*", lambda route: route.fulfill(**busy), times=8)
    choose(page, ("discs.png", DISCS))
    expect(standings(page)).to_have_text(["Ready"])


def test_download_all_packs_what_can_be_made_and_names_the_rest(visit, api):
    page = visit(failing_requests=True)
    photos = {"a.png": DISCS, "A.jpg": FLIPPED, 'plaîn: *?".png': WALL, "notes.txt": b"words"}
    choose(page, *photos.items(), ("a.png", FLIPPED), ("nul.png", WALL))
    page.get_by_label("9:16", exact=True).uncheck()
    page.get_by_label("Format").select_option("png")
    name, content = downloaded(page, "Download all")
    files = unzipped(content)
    missing = files.pop("missing.txt").decode()
    stems = {"a.png~1": DISCS, "A.jpg": FLIPPED, "a.png~2": FLIPPED}
    expected = {f"cutouts/{stem}.png": api("cutout", photo) for stem, photo in stems.items()}
    for stem, photo in {**stems, "plaîn_ ___": WALL, "nul_": WALL}.items():
        expected[f"crops/{stem}_1x1.png"] = api("crop", photo, aspect="1:1", format="png")
    assert (name, files) == ("popout.zip", expected)
    for words in ("nul.png, in cutouts: No subject", "notes.txt: Not an image"):
        assert words in missing
        expect(page.locator("#notice")).to_contain_text(words)
    work, messages = (page.locator(part).bounding_box() for part in ("main", "footer"))
    assert messages["height"] > 50 and messages["y"] >= work["y"] + work["height"]


def test_a_zip_file_follows_what_the_user_does_while_it_is_made(visit, api):
    page = visit()
    choose(page, ("a.png", DISCS), ("b.jpg", FLIPPED))
    settled(page)
    page.route("**/api/crop", lambda route: None, times=2)  # Never answered.
    for stops in (True, False):
        expect(page.locator("#progress p")).to_be_empty()
        with page.expect_request("**/api/crop"):
            button(page, "Download all").click()
        expect(button(page, "Download all")).to_be_disabled()
        if stops:
            button(page, "Stop").click()
    button(page, "Download all").click(force=True)
    expect(page.locator("#notice")).to_contain_text("on its way")
    pick(page, "White")
    files = unzipped(downloaded(page, "Remove photo")[1])
    assert sorted(files) == ["crops/b_1x1.jpg", "crops/b_9x16.jpg", "cutouts/b.png"]
    assert files["cutouts/b.png"] == api("cutout", FLIPPED, background="white")


def test_photos_and_masks_go_straight_into_learn(visit, popout_command, tmp_path, monkeypatch):
    half_turn = Image.Exif()
    half_turn[0x0112] = 3
    turned = encoded(two_discs()[::-1, ::-1], "jpeg", exif=half_turn)
    page = visit()
    photos = {"a.png": DISCS, "a.jpg": FLIPPED, "turned.jpg": turned, "b.png": WALL, "c.png": WALL}
    choose(page, *photos.items())
    settled(page)
    click(page, "Erase", BLUE)
    open_photo(page, "b.png")
    button(page, "Looks good").click()
    content = downloaded(page, "Photos and masks")[1]
    monkeypatch.chdir(tmp_path)
    zipfile.ZipFile(io.BytesIO(content)).extractall()
    assert Path("photos/a.png.png").read_bytes() == DISCS
    assert not decoded(Path("masks/a.png.png").read_bytes())[BLUE[::-1]][0]
    assert "c.png, in masks: No subject" in Path("missing.txt").read_text()
    options = ["-o", "my.popout", "--descriptor", "gist"]
    status, *words = popout_command("learn", "photos", "masks", *options)
    assert not status and "4 examples" in "".join(words)
    assert popout.detect(DISCS, model="my.popout").mask()[RED[::-1]]
