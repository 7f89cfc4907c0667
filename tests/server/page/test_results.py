"""What the page shows and downloads for one photo."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import popout
from benchmarks.frontends.browser import settled
from popout.detectors import method_names
from tests.server.asking import encoded
from tests.server.page.driving import (
    COFFEE,
    DISCS,
    WALL,
    button,
    choose,
    decoded,
    downloaded,
    drag,
    open_photo,
    outlast,
    pick,
    selected,
    shown,
    two_discs,
    unzipped,
)
from tests.waiting import PATIENCE

COUNT_OBJECT_URLS = """
    window.liveUrls = new Set();
    const { createObjectURL, revokeObjectURL } = URL;
    URL.createObjectURL = (blob) => {
      const url = createObjectURL(blob);
      liveUrls.add(url);
      return url;
    };
    URL.revokeObjectURL = (url) => (liveUrls.delete(url), revokeObjectURL(url));
"""


def test_shows_and_downloads_what_the_api_gives(visit, api):
    page = visit()
    choose(page, COFFEE)
    settled(page)
    expect(page.locator("#verdict")).to_contain_text("Subject found")
    matte, cutout = api("detect", COFFEE, alpha=True), api("cutout", COFFEE)
    assert np.mean(selected(page) != (decoded(matte)[..., 0] > 127)) < 0.002
    assert downloaded(page, "Download mask") == ("coffee_mask.png", matte)
    pick(page, "Cut-out")
    settled(page)
    assert np.array_equal(shown(page, "#picture")[..., 3], decoded(cutout)[..., 3])
    assert downloaded(page, "Download cut-out") == ("coffee.png", cutout)


def test_methods_are_explained_and_name_their_maps(visit, api):
    page = visit()
    choose(page, ("discs.png", DISCS))
    options = [
        text.split(": ", 1) for text in page.locator("[name=finder] option").all_text_contents()
    ]
    assert sorted(name for name, _ in options) == method_names()
    assert options[0][0] == "fast" and all(len(words.split()) > 4 for _, words in options)
    page.get_by_text("Method: fast").click()
    pick(page, "Maps")
    for method in ("ft", "lc"):
        page.get_by_label("Method", exact=True).select_option(method)
        expect(page.get_by_label("Refine the map")).not_to_be_checked()
        settled(page)
        for name, refine in (("prior", False), ("refined", True)):
            saliency = api("detect", DISCS, method=method, refine=refine)
            assert np.array_equal(shown(page, f"[data-map={name}] img"), decoded(saliency))
            saved = downloaded(page, f"Download {name} map")
            assert saved == (f"discs_{method}_{name}.png", saliency)


def test_the_settings_of_cut_outs_reach_the_server(visit, api):
    def assert_gives(files=(), **fields):
        assert downloaded(page, "Download cut-out")[1] == api("cutout", DISCS, files, **fields)

    page = visit()
    choose(page, ("discs.png", DISCS))
    pick(page, "Colour")
    expect(page.get_by_role("radio", name="Cut-out", exact=True)).to_be_checked()
    page.get_by_label("Background colour").fill("#2040a0")
    page.get_by_label("Layout").select_option("canvas")
    for label, text in {"Canvas width": "700", "Canvas height": "600", "Fill": "250"}.items():
        page.get_by_label(label).fill(text)
    page.get_by_label("Shadow").check()
    expect(page.get_by_label("Fill")).to_have_value("100")
    assert_gives(background="#2040a0", canvas="700x600", fill="100%", shadow=True)
    expect(page.locator("#guide")).to_contain_text("Enlarged")

    page.get_by_label("Layout").select_option("trim")
    pick(page, "Picture")
    for background in (WALL, encoded(two_discs()[::-1])):
        upload = {"name": "wall.png", "mimeType": "image/png", "buffer": background}
        page.set_input_files("[name=picture]", upload)
        assert_gives({"background": background}, margin="5%", shadow=True)


def test_the_settings_of_crops_reach_the_server(visit, api):
    page = visit()
    choose(page, ("discs.png", DISCS))
    page.get_by_label("Padding").select_option("blur")
    page.get_by_label("Framing").select_option("tight")
    crop = api("crop", DISCS, aspect="9:16", tight=True, pad="blur")
    assert downloaded(page, "Download 9:16 crop") == ("discs_9x16.png", crop)
    settled(page)
    preview = shown(page, "#crops img >> nth=1")
    resized = Image.open(io.BytesIO(crop)).convert("RGBA").resize(preview.shape[1::-1])
    assert np.abs(preview - np.array(resized)).mean() < 4
    page.get_by_label("Framing").select_option("head")
    expect(page.locator("#guide")).to_contain_text("No face was found")


def test_a_shape_may_be_written_in_any_usual_way(visit):
    page = visit()
    choose(page, ("discs.png", DISCS))
    page.get_by_label("Other shape").fill("3:0")
    expect(page.get_by_text("Write a shape such as")).to_be_visible()
    for text, name, size in [
        ("0.8:1", "0.8:1", (192, 240)),
        ("3 : 2", "3:2", (320, 213)),
        ("1,5/1", "1.5:1", (320, 213)),
        ("1080x1350", "1080x1350", (1080, 1350)),
    ]:
        page.get_by_label("Other shape").fill(text)
        assert Image.open(io.BytesIO(downloaded(page, f"Download {name} crop")[1])).size == size


def test_jpeg_is_used_wherever_it_can_be(visit, api):
    page = visit()
    choose(page, ("discs.png", DISCS))
    page.get_by_label("Format").select_option("jpeg")
    expect(page.get_by_text("JPEG has no transparency")).to_be_visible()
    assert downloaded(page, "Download cut-out") == ("discs.png", api("cutout", DISCS))
    pick(page, "White")
    assert downloaded(page, "Download cut-out")[0] == "discs.jpg"
    pick(page, "Transparent")
    pick(page, "Crops")
    crop = api("crop", DISCS, aspect="1:1", format="jpeg")
    assert downloaded(page, "Download 1:1 crop") == ("discs_1x1.jpg", crop)
    choose(page, ("cut.png", api("cutout", DISCS)))
    assert downloaded(page, "Download 1:1 crop")[0] == "cut_1x1.png"


def test_a_learned_model_is_offered_and_sure_of_its_own_examples(visit, serve, disc, tmp_path):
    photos, masks = ([each, each[::-1], each[:, ::-1]] for each in disc)
    popout.learn(photos, masks, descriptor="gist").save(tmp_path / "discs.popout")
    page = visit(serve(model_files=(tmp_path / "discs.popout",)) + "/")
    choose(page, ("disc.png", encoded(photos[0])))
    expect(page.locator("#verdict")).to_contain_text("Subject found")
    expect(page.locator("#finder-name")).to_have_text("discs")


def test_a_format_that_browsers_cannot_show_appears_upright(visit, disc):
    exif = Image.Exif()
    exif[0x0112] = 6
    page = visit()
    choose(page, ("disc.tiff", encoded(np.rot90(disc[0]), "tiff", exif=exif)))
    settled(page)
    assert np.abs(shown(page, "#picture")[..., :3] - disc[0]).mean() < 6


def test_the_pages_of_a_tiff_are_no_animation(visit, disc):
    page, others = visit(), [Image.fromarray(disc[0][::-1])]
    choose(page, ("scan.tiff", encoded(disc[0], "tiff", save_all=True, append_images=others)))
    expect(page.locator("#size")).to_contain_text("only the first of 2 pages")
    expect(page.locator("#verdict")).not_to_contain_text("frame")
    page.get_by_label("Format").select_option("avif")
    assert downloaded(page, "Download cut-out")[0] == "scan.avif"
    assert "masks/scan.png" in unzipped(downloaded(page, "Photos and masks")[1])


def test_an_animation_is_shown_and_downloaded_whole(visit, disc):
    first, *others = (Image.fromarray(np.roll(disc[0], 4 * step, 1)) for step in range(3))
    first.save(file := io.BytesIO(), "gif", save_all=True, append_images=others, duration=80)
    page = visit()
    choose(page, ("disc.gif", file.getvalue()))
    expect(page.locator("#size")).to_contain_text("3 frames")
    expect(page.locator("#verdict")).to_contain_text("first frame")
    page.get_by_label("Format").select_option("gif")
    pick(page, "Cut-out")
    settled(page)
    assert shown(page, "#picture")[5, 5, 3] == 0
    name, content = downloaded(page, "Download cut-out")
    assert (name, Image.open(io.BytesIO(content)).n_frames) == ("disc.gif", 3)
    page.get_by_label("Format").select_option("avif")
    name, content = downloaded(page, "Download cut-out")
    assert (name, Image.open(io.BytesIO(content)).n_frames) == ("disc.png", 3)
    pick(page, "Crops")
    settled(page)
    drag(page, (90, 60), (0, 60))
    crop = Image.open(io.BytesIO(downloaded(page, "Download 1:1 crop")[1]))
    assert crop.n_frames == 3
    assert np.abs(np.array(crop.convert("RGB"), int) - disc[0][:, :120]).mean() < 6


def test_a_late_answer_does_not_replace_a_newer_one(visit, api):
    page, held = visit(), []
    choose(page, ("discs.png", DISCS))
    page.route("**/api/cutout", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/cutout"):
        pick(page, "Blur")
    expect(page.locator("#activity")).to_have_text("Cutting out…")
    with page.expect_event("requestfailed"):
        pick(page, "White")
    settled(page)
    held[0].fulfill(body=api("cutout", DISCS, background="blur"), content_type="image/png")
    white = api("cutout", DISCS, background="white")
    assert downloaded(page, "Download cut-out")[1] == white
    assert np.array_equal(shown(page, "#picture"), decoded(white))


def test_names_stay_text_and_removed_photos_are_released(visit):
    name = "<img src=x onerror=alert(1)><script>$&.png"
    page = visit(before=lambda page: page.add_init_script(COUNT_OBJECT_URLS))
    choose(page, (name, DISCS))
    assert page.locator("#list .name").text_content() == name
    for view in ("Cut-out", "Crops", "Maps"):
        pick(page, view)
        settled(page)
    with page.expect_response("**/api/forget"):
        button(page, "Remove photo").click()
    assert page.evaluate("liveUrls.size") == 0
    expect(button(page, "Choose photos")).to_be_focused()
    expect(page.locator("main > :visible")).to_have_id("welcome")


def test_a_photo_without_a_subject_keeps_its_crops(visit):
    page = visit()
    choose(page, ("wall.png", WALL))
    expect(page.locator("#verdict")).to_contain_text("No subject found")
    expect(button(page, "Download cut-out")).to_be_disabled()
    for view in ("Cut-out", "Crops"):
        pick(page, view)
        settled(page)
        expect(page.locator("#problem p")).to_be_empty()
    assert np.abs(shown(page, "#crops img >> nth=0")[..., :3] - 90).max() <= 2


def test_what_cannot_be_read_is_told_in_plain_words(visit, serve):
    page = visit(serve(max_megabytes=0.1, max_megapixels=0.3) + "/", failing_requests=True)
    expect(page.locator("#limits")).to_contain_text("0.1 MB and 0.3 megapixels")
    cases = {
        "cut.jpg": (COFFEE.read_bytes()[:9000], "The file is damaged or incomplete."),
        "cut.avif": (encoded(two_discs(), "avif")[:600], "The file is damaged or incomplete."),
        "film.mp4": (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(99), "video"),
        "empty.png": (b"", "The file is empty."),
        "notes.txt": (b"words", "Not an image, or not JPEG"),
        "heavy.png": (bytes(100_001), "Larger than the limit of 0.1 megabytes."),
        "wide.png": (encoded(np.zeros((600, 600), np.uint8)), "limit of 0.3 megapixels"),
    }
    choose(page, *((name, content) for name, (content, _) in cases.items()))
    for name, (_, words) in cases.items():
        open_photo(page, name)
        expect(page.locator("#problem")).to_contain_text(words)
        expect(button(page, "Try again")).to_be_hidden()


def test_a_fault_of_the_server_can_be_tried_again(visit):
    page = visit(failing_requests=True)
    full = {"status": 507, "json": {"detail": "the server cannot store the upload"}}
    page.route("**/api/photos", lambda route: route.fulfill(**full), times=1)
    choose(page, ("discs.png", DISCS))
    expect(page.locator("#problem")).to_contain_text("The server cannot store the upload.")
    button(page, "Try again").click()
    expect(page.locator("#verdict")).to_contain_text("Subject found")
    expect(page.locator("#problem p")).to_be_empty()


def test_a_wait_for_a_download_is_explained(visit, monkeypatch):
    page = visit()
    choose(page, ("discs.png", DISCS))
    settled(page)
    monkeypatch.setattr("popout.networks.hub.downloading", {"some/model"})
    page.route("**/api/preview", lambda route: None)
    pick(page, "Choose")
    expect(page.locator("#activity")).to_contain_text("Downloading the model some/model")


def test_works_behind_a_path_prefix(visit, address):
    def proxy(route):
        route.continue_(url=route.request.url.replace("/tools/popout/", "/"))

    url = f"{address}/tools/popout/"
    page = visit(url, before=lambda page: page.context.route("**/tools/popout/**", proxy))
    expect(page.locator("#limits")).to_contain_text("megapixels")
    with page.expect_popup() as opened:  # In a tab of its own, so that the work stays open.
        page.get_by_role("link", name="API docs").click()
    page = opened.value
    page.get_by_text("/health", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".request-url pre")).to_have_text(f"{url}health")


def test_the_docs_form_sends_each_repeated_value_apart(browser, address):
    with browser.new_page() as page:
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(f"{address}/docs")
        page.get_by_text("/api/crop").click()
        page.get_by_role("button", name="Try it out").click()
        page.locator("tr[data-property-name=file] input[type=file]").set_input_files(COFFEE)
        for name, values in {"aspect": ["1:1", "9:16"], "set": ["blur=3", "blur=4"]}.items():
            row = page.locator(f"tr[data-property-name={name}]")
            for index, value in enumerate(values):
                row.get_by_role("button", name="Add string item").click()
                row.locator("input[type=text]").nth(index).fill(value)
        page.locator("tr[data-property-name=method] input[type=text]").fill("ft")
        page.locator(
            "select.content-type:has(option[value='application/json'])"
        ).first.select_option("application/json")
        outlast(page, 500)  # Its fields hand on their text after a pause in typing.
        with page.expect_response("**/api/crop") as answer:
            page.get_by_role("button", name="Execute").click()
        assert [crop["aspect"] for crop in answer.value.json()["crops"]] == ["1:1", "9:16"]
