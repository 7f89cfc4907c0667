"""The web page, in a real Chromium against a real server."""

import base64
import io
import os
import shutil
import zipfile
from pathlib import Path

import httpx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import popout
from popout.detectors import method_names
from popout.outputs.confidence import DOUBTFUL_BELOW

ROOT = Path(__file__).parents[2]
COFFEE, ASTRONAUT = ROOT / "examples/coffee.jpg", ROOT / "examples/astronaut.jpg"
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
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
PIXELS = """async (source) => {
    await source.decode?.();
    const [width, height] = [source.naturalWidth ?? source.width,
                             source.naturalHeight ?? source.height];
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(source, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""

expect.set_options(timeout=60_000)  # A method's first photo may have to compile its loops.


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, address):
    """Opens the page. No test may leave its origin or put an error of its own on the console."""
    visits, faults = [], []

    def visit(url=f"{address}/", *, failing_requests=False, before=None, **options):
        def check_request(request):
            if not request.url.removeprefix("blob:").startswith(url.rpartition("/")[0] + "/"):
                faults.append(request.url)

        def check_message(message):
            expected = failing_requests and message.text.startswith("Failed to load resource")
            if message.type in ("error", "warning") and not expected:
                faults.append(message.text)

        page = browser.new_page(**options)
        visits.append(page)
        page.on("request", check_request)
        page.on("console", check_message)
        page.on("pageerror", faults.append)
        if before:
            before(page)
        page.goto(url)
        return page

    yield visit
    for page in visits:
        page.context.close()
    assert faults == []


@pytest.fixture
def api(address):
    def api(route, photo, files=(), **fields):
        files = {"file": photo if isinstance(photo, bytes) else photo.read_bytes(), **dict(files)}
        url = f"{address}/api/{route}"
        answer = httpx.post(url, files=files, data=fields, timeout=60, trust_env=False)
        return answer.raise_for_status().content

    return api


def encoded(array, format="png", **options):
    buffer = io.BytesIO()
    Image.fromarray(array).save(buffer, format, **options)
    return buffer.getvalue()


def decoded(content):
    return np.array(Image.open(io.BytesIO(content)).convert("RGBA"), int)


def choose(page, *photos):
    """Each photo is a path, or a name and its content."""
    named = [(each.name, each.read_bytes()) if isinstance(each, Path) else each for each in photos]
    files = [{"name": name, "mimeType": "", "buffer": content} for name, content in named]
    page.set_input_files("#files", files)


def settled(page, words="Confidence"):
    expect(page.locator("#verdict")).to_contain_text(words)


def shown(page, selector):
    return decoded(base64.b64decode(page.locator(selector).evaluate(PIXELS)))


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    return download.value.suggested_filename, download.value.path().read_bytes()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_shows_and_downloads_what_the_api_gives(visit, api):
    page = visit()
    choose(page, COFFEE)
    settled(page, "Subject found")
    assert sorted(page.locator("#finder option").all_inner_texts()) == method_names()
    assert page.get_by_label("Method").input_value() == "fast"

    cutout = api("cutout", COFFEE)
    assert np.array_equal(shown(page, "#after")[..., 3], decoded(cutout)[..., 3])
    assert downloaded(page, button(page, "Download cut-out").click) == ("coffee.png", cutout)
    for name, refine in (("prior", False), ("refined", True)):
        saliency = api("detect", COFFEE, refine=refine)
        assert np.array_equal(shown(page, f"#{name}"), decoded(saliency))
        saved = downloaded(page, button(page, f"Download {name} map").click)
        assert saved == (f"coffee_{name}.png", saliency)
    prior, refined = (page.locator(name).bounding_box() for name in ("#prior", "#refined"))
    assert prior["y"] == refined["y"] and prior["x"] + prior["width"] < refined["x"]


def test_settings_reach_the_server(visit, api, disc):
    photo, scenery = encoded(disc[0]), encoded(disc[0][::-1, :, ::-1])
    page = visit()
    choose(page, ("disc.png", photo))
    page.get_by_label("Method").select_option("ft")
    expect(page.get_by_label("Refine the map")).not_to_be_checked()
    page.get_by_label("Refine the map").check()
    page.get_by_label("largest object").check()
    page.get_by_label("Colour", exact=True).check()
    page.get_by_label("Background colour").fill("#2040a0")
    page.get_by_label("Format").select_option("jpeg")
    fields = {"method": "ft", "refine": True, "keep": "largest", "format": "jpeg"}
    saved = downloaded(page, button(page, "Download cut-out").click)
    assert saved == ("disc.jpg", api("cutout", photo, background="#2040a0", **fields))

    page.get_by_label("Picture", exact=True).check()
    for background in (photo, scenery):
        upload = {"name": "wall.png", "mimeType": "image/png", "buffer": background}
        page.get_by_label("Background picture").set_input_files(upload)
        settled(page)
        saved = downloaded(page, button(page, "Download cut-out").click)
        assert saved[1] == api("cutout", photo, {"background": background}, **fields)

    page.get_by_label("Another shape").fill("3:0")
    expect(page.get_by_text("Write a shape as")).to_be_visible()
    page.get_by_label("Another shape").fill("3:2")
    page.get_by_label("Tight").check()
    crop = api("crop", photo, aspect="3:2", tight=True, **fields)
    assert downloaded(page, button(page, "Download 3:2 crop").click) == ("disc_3x2.jpg", crop)
    settled(page)
    preview = shown(page, "canvas[aria-label='The 3:2 crop']")
    enlarged = Image.open(io.BytesIO(crop)).convert("RGBA").resize(preview.shape[1::-1])
    assert np.abs(preview - np.array(enlarged)).mean() < 4


def test_a_learned_model_is_offered(visit, serve, disc, tmp_path):
    photo, mask = disc
    popout.learn([photo], [mask], descriptor="gist").save(tmp_path / "discs.popout")
    page = visit(serve(model_files=(tmp_path / "discs.popout",)) + "/")
    choose(page, ("disc.png", encoded(photo)))
    settled(page)
    assert page.get_by_label("Method").input_value() == "discs"
    expected = popout.detect(photo, model=tmp_path / "discs.popout", refine=False).map_image()
    assert np.abs(shown(page, "#prior")[..., 0] - np.array(expected)).max() <= 1


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_dropping_and_pasting(visit, disc, event):
    page = visit()
    page.evaluate(
        """([event, content]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(content)], "disc.png"));
            document.body.dispatchEvent(event === "drop"
                ? new DragEvent("drop", { dataTransfer: data, bubbles: true })
                : new ClipboardEvent("paste", { clipboardData: data, bubbles: true }));
        }""",
        [event, list(encoded(disc[0]))],
    )
    settled(page)
    expect(page.get_by_role("heading", name="disc.png")).to_be_visible()


def test_a_format_that_browsers_cannot_show_appears_upright(visit, disc):
    exif = Image.Exif()
    exif[0x0112] = 6
    page = visit()
    choose(page, ("disc.tiff", encoded(np.rot90(disc[0]), "tiff", exif=exif)))
    settled(page)
    assert np.abs(shown(page, "#before")[..., :3] - disc[0]).mean() < 6


def test_download_all_packs_what_can_be_made(visit, api, disc):
    first, second = encoded(disc[0]), encoded(disc[0][::-1], "jpeg")
    plain = encoded(np.full((60, 80, 3), 90, np.uint8))
    page = visit(failing_requests=True)
    photos = {"a.png": first, "A.jpg": second, "plaîn.png": plain, "notes.txt": b"words"}
    choose(page, *photos.items(), ("a.png", second))
    page.get_by_label("9:16", exact=True).uncheck()
    name, content = downloaded(page, button(page, "Download all").click)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {member: archive.read(member) for member in archive.namelist()}
    stems = {"a.png~1": first, "A.jpg": second, "a.png~2": second}
    expected = {f"cutouts/{stem}.png": api("cutout", photo) for stem, photo in stems.items()}
    for stem, photo in {**stems, "plaîn": plain}.items():
        expected[f"crops/{stem}_1x1.png"] = api("crop", photo, aspect="1:1", format="png")
    assert (name, files) == ("popout.zip", expected)
    for words in ("7 of 10", "plaîn.png: no subject", "notes.txt: not an image"):
        expect(page.locator("#notice")).to_contain_text(words)

    page.route("**/api/crop", lambda route: None)  # Never answered.
    button(page, "Download all").click()
    button(page, "Stop").click()
    expect(page.locator("#notice p")).to_be_empty()


def test_a_late_answer_does_not_replace_a_newer_one(visit, api, disc):
    photo, held = encoded(disc[0]), []
    page = visit()
    choose(page, ("disc.png", photo))
    settled(page)
    page.route("**/api/cutout", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/cutout"):
        page.get_by_label("Blur").check()
    settled(page, "Working")
    with page.expect_event("requestfailed"):
        page.get_by_label("White").check()
    settled(page)
    held[0].fulfill(body=api("cutout", photo, background="blur"), content_type="image/png")
    white = api("cutout", photo, background="white")
    assert downloaded(page, button(page, "Download cut-out").click)[1] == white
    assert np.array_equal(shown(page, "#after"), decoded(white))


def test_names_stay_text_and_removed_photos_are_released(visit, disc):
    name = "<img src=x onerror=alert(1)><script>$&.png"
    page = visit(failing_requests=True, before=lambda page: page.add_init_script(COUNT_OBJECT_URLS))
    choose(page, (name, b"damaged"), (name, encoded(disc[0])))
    expect(page.get_by_role("alert")).to_contain_text(f"{name}: not an image")
    assert page.locator("#name").text_content() == name
    button(page, "Remove").click()
    settled(page)
    expect(page.get_by_role("alert")).to_be_empty()
    page.get_by_label("Blur").check()
    settled(page)
    expect(page.locator("img[src^=blob]")).to_have_count(5)
    assert page.evaluate("liveUrls.size") == 5
    button(page, "Remove").click()
    assert page.evaluate("liveUrls.size") == 0
    expect(button(page, "Choose photos")).to_be_focused()


def test_a_photo_without_a_subject_keeps_its_crops_and_maps(visit):
    page = visit(failing_requests=True)
    choose(page, ("wall.png", encoded(np.full((60, 80, 3), 90, np.uint8))))
    settled(page, "No subject found")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(button(page, "Download cut-out")).to_be_disabled()
    expect(page.locator("canvas:not(.stale)")).to_have_count(2)
    assert np.abs(shown(page, "canvas >> nth=0")[..., :3] - 90).max() <= 2
    assert not shown(page, "#refined")[..., :3].any()


def test_doubt_starts_where_it_does_for_the_command(visit, disc):
    facts = {"size": [160, 120], "found": True, "crops": [{"box": [0, 0, 9, 9]}] * 2}

    def answer(route):
        if route.request.headers["accept"] == "application/json":
            route.fulfill(json=facts)
        else:
            route.continue_()

    page = visit(before=lambda page: page.route("**/api/crop", answer))
    for change, words in ((0, "Subject found"), (-0.001, "Doubtful")):
        facts["confidence"] = DOUBTFUL_BELOW + change
        choose(page, ("disc.png", encoded(disc[0])))
        settled(page, words)


def test_limits_are_told_in_words(visit, serve, disc):
    address = serve(max_megabytes=0.1, max_megapixels=0.01)
    page = visit(f"{address}/", failing_requests=True)
    expect(page.locator("#limits")).to_contain_text("0.1 MB and 0.01 megapixels")
    choose(page, ("heavy.png", bytes(100_001)))
    expect(page.get_by_role("alert")).to_contain_text("heavy.png: larger than the limit of 0.1")
    choose(page, ("wide.png", encoded(disc[0])))
    expect(page.get_by_role("alert")).to_contain_text("megapixels")


def test_waits_for_a_busy_server_and_recovers_from_a_lost_one(visit, disc):
    def cut_off(page):
        page.route("**/api/*", lambda route: route.abort("connectionrefused"))

    def recover():
        expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
        page.unroute_all()
        busy = {"status": 503, "headers": {"Retry-After": "0"}, "json": {"detail": "full"}}
        page.route("**/api/*", lambda route: route.fulfill(**busy), times=3)
        button(page, "Try again").click()
        settled(page)
        expect(page.get_by_role("alert")).to_be_empty()

    page = visit(failing_requests=True, before=cut_off)
    choose(page, ("disc.png", encoded(disc[0])))
    recover()
    expect(page.locator("#strip img[src]")).to_have_count(1)
    cut_off(page)
    page.get_by_label("Blur").check()
    recover()


def test_works_behind_a_path_prefix(visit, address):
    def proxy(route):
        route.continue_(url=route.request.url.replace("/tools/popout/", "/"))

    url = f"{address}/tools/popout/"
    page = visit(url, before=lambda page: page.route("**/tools/popout/**", proxy))
    expect(page.locator("#limits")).to_contain_text("megapixels")
    page.get_by_role("link", name="API docs").click()
    page.get_by_text("/health", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".request-url pre")).to_have_text(f"{url}health")


def test_a_wait_for_a_download_is_explained(visit, monkeypatch):
    monkeypatch.setattr("popout.networks.hub.downloading", {"some/model"})
    page = visit(before=lambda page: page.route("**/api/cutout", lambda route: None))
    page.locator("input[type=file]").first.set_input_files(COFFEE)
    expect(page.locator("#verdict")).to_contain_text("Downloading some/model")


def test_the_keyboard_alone_does_the_whole_job(visit, api):
    page = visit()

    def tab_to(control):
        for _ in range(20):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                assert control.evaluate(
                    """control => [control, control.parentElement].some((ringed) =>
                        getComputedStyle(ringed).outlineStyle !== "none")"""
                )
                return
        pytest.fail(f"Tab does not reach {control}")

    with page.expect_file_chooser() as chooser:
        tab_to(button(page, "Choose photos"))
        page.keyboard.press("Enter")
    chooser.value.set_files([COFFEE, ASTRONAUT])
    settled(page)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("radio", name="astronaut.jpg")).to_be_checked()
    settled(page)
    tab_to(page.get_by_role("slider"))
    page.keyboard.press("PageUp")
    expect(page.locator(".after")).to_have_css("clip-path", "inset(0px 0px 0px 60%)")
    tab_to(page.get_by_label("Transparent"))
    page.keyboard.press("ArrowRight")
    tab_to(button(page, "Download cut-out"))
    saved = downloaded(page, lambda: page.keyboard.press("Enter"))
    assert saved == ("astronaut.png", api("cutout", ASTRONAUT, background="white"))
    tab_to(page.get_by_label("16:9", exact=True))
    page.keyboard.press("Space")
    tab_to(button(page, "Download 16:9 crop"))
    saved = downloaded(page, lambda: page.keyboard.press("Enter"))
    assert saved == ("astronaut_16x9.png", api("crop", ASTRONAUT, aspect="16:9", format="png"))


def test_fits_a_phone(visit, disc):
    def assert_fits():
        overflowing = page.evaluate(
            """[...document.querySelectorAll("body *:not(#strip *, #split)")]
                .filter((element) => element.getBoundingClientRect().right > 360)
                .map((element) => element.outerHTML.slice(0, 60))"""
        )
        assert overflowing == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    page = visit(failing_requests=True, color_scheme="dark", **phone)
    assert_fits()
    name = "long" * 40
    choose(page, *[(f"{name}.png", encoded(disc[0]))] * 6)
    page.get_by_label("Picture", exact=True).tap()
    page.get_by_label("Another shape").fill("9:1")
    settled(page)
    assert_fits()
    width = page.locator("#comparison").bounding_box()["width"]
    page.get_by_role("slider").tap(position={"x": 22 + width / 4, "y": 50})
    assert abs(int(page.get_by_role("slider").input_value()) - 25) <= 1
    choose(page, ("panorama.png", encoded(np.tile(disc[0][50:60], (1, 4, 1)))))
    expect(page.locator("#size")).to_have_text("640 \N{MULTIPLICATION SIGN} 10")
    assert_fits()
    choose(page, (f"{name}.txt", b"words"))
    expect(page.get_by_role("alert")).to_contain_text(name)
    assert_fits()


def test_the_docs_form_sends_each_repeated_value_apart(browser, address):
    with browser.new_page() as page:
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
        page.wait_for_timeout(500)  # Its fields hand on their text after a pause in typing.
        with page.expect_response("**/api/crop") as answer:
            page.get_by_role("button", name="Execute").click()
        assert [crop["aspect"] for crop in answer.value.json()["crops"]] == ["1:1", "9:16"]
