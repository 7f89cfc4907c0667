"""Fixing a photo by mouse, keyboard and touch."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.frontends.browser import settled, spot
from tests.server.asking import encoded
from tests.server.page.driving import (
    BLUE,
    DISCS,
    GROUND,
    ON_BLUE,
    ON_RED,
    PHONE,
    RED,
    button,
    choose,
    click,
    decoded,
    downloaded,
    drag,
    holds,
    open_photo,
    outlast,
    pick,
    selected,
    shown,
    two_discs,
    unzipped,
)
from tests.waiting import eventually

NOTE_MASKS = """
    const decode = createImageBitmap;
    window.widths = [];
    createImageBitmap = (blob) => {
        const mask = decode(blob);
        widths.push(mask.then(({ width }) => width));
        return mask;
    };
"""


@pytest.fixture
def page(visit):
    page = visit()
    choose(page, ("discs.png", DISCS))
    settled(page)
    return page


def zoom(page):
    return int(page.locator("#zoom-full").inner_text().rstrip("%"))


def corner_of(crop):
    """Where in `two_discs` a crop's first pixel is."""
    photo, corner = two_discs(), decoded(crop)[:4, :4, :3]
    windows = np.lib.stride_tricks.sliding_window_view(photo, corner.shape)[:, :, 0]
    (row, column), *_ = np.argwhere((windows == corner).all(axis=(2, 3, 4)))
    return column, row


def test_clicks_choose_add_and_remove_and_the_download_is_what_was_shown(page, api, sam_weights):
    uploads = []
    page.on("request", lambda request: request.url.endswith("/photos") and uploads.append(request))
    click(page, "Choose", ON_BLUE)
    assert holds(page, RED, BLUE, GROUND) == [False, True, False]
    click(page, "Add", ON_RED)
    assert holds(page, RED, BLUE) == [True, True]
    click(page, "Remove", (240, 88))
    assert uploads == []
    cutout = downloaded(page, "Download cut-out")[1]
    assert cutout == api("cutout", DISCS, at="240,132", add="90,145", remove="240,88")
    assert decoded(cutout)[88, 240, 3] == 0

    button(page, "Undo").click()
    button(page, "Undo").click()
    settled(page)
    assert holds(page, RED, BLUE) == [False, True]
    button(page, "Redo").click()
    click(page, "Remove", ON_RED)  # On the pin that added it.
    assert holds(page, RED, BLUE) == [False, True]

    pick(page, "Choose")
    drag(page, (150, 180), (30, 60))
    assert holds(page, RED, BLUE) == [True, False]
    alpha = decoded(downloaded(page, "Download cut-out")[1])[..., 3]
    assert np.mean(selected(page) != (alpha > 127)) < 0.005


def test_a_click_is_answered_by_a_small_draft_and_zoom_brings_the_full_size(visit, sam_weights):
    def masks():
        settled(page)
        return page.evaluate("Promise.all(widths.splice(0))")

    page = visit(before=lambda page: page.add_init_script(NOTE_MASKS))
    wide = np.array(Image.fromarray(two_discs()[70:170]).resize((2400, 750)))
    choose(page, ("wide.jpg", encoded(wide, "jpeg")))
    pick(page, "Choose")
    masks()
    routes = set()
    page.on("request", lambda request: routes.add(request.url.partition("/api/")[2]))
    page.mouse.click(*spot(page, 1800, 300))
    assert masks() == [640, 2000] and routes <= {"preview", "methods", ""}  # And blobs.
    button(page, "Full size").click()
    assert masks() == [2400] and zoom(page) == 100
    assert shown(page, "#picture").shape[1] == 2400

    pick(page, "Move")
    before = spot(page, 1200, 375)
    drag(page, (1200, 375), (1000, 375))
    assert spot(page, 1200, 375) == pytest.approx((before[0] - 200, before[1]), abs=1)
    button(page, "Fit").click()
    assert zoom(page) < 50


def test_the_brush_changes_only_what_it_covers_and_only_in_its_photo(page, api):
    choose(page, ("other.png", DISCS))
    settled(page)
    pick(page, "Brush")
    drag(page, (120, 30), (200, 30))
    pick(page, "Erase")
    drag(page, (90, 100), (90, 140))
    assert holds(page, GROUND, RED, (60, 120)) == [True, False, True]
    untouched, painted = api("detect", DISCS, alpha=True), downloaded(page, "Download mask")[1]
    assert np.mean(selected(page) != (decoded(painted)[..., 0] > 127)) < 0.003
    assert np.array_equal(decoded(painted)[50:, 110:], decoded(untouched)[50:, 110:])
    files = unzipped(downloaded(page, "Photos and masks")[1])
    assert (files["masks/discs.png"], files["masks/other.png"]) == (untouched, painted)
    button(page, "Reset fixes").click()
    assert downloaded(page, "Download mask")[1] == untouched


def test_clicks_go_on_while_edges_are_made_and_ask_for_no_more_of_them(page, sam_weights):
    def hold_mattes(route):
        held.append(route) if b"matte" in route.request.post_data_buffer else route.continue_()

    held = []
    page.route("**/api/preview", hold_mattes)
    pick(page, "Choose")
    for point, expected in ((ON_RED, [True, False]), (ON_BLUE, [False, True])):
        page.mouse.click(*spot(page, *point))
        expect(page.locator("#activity")).to_have_text("Finishing the edges…")
        expect(page.locator("#verdict")).to_have_text("Fixed by you.")
        eventually(lambda expected=expected: holds(page, RED, BLUE) == expected and held)
        outlast(page, 300)  # Longer than the pause that edges wait for.
    assert len(held) == 1


def test_a_click_overrules_an_earlier_stroke(page, sam_weights):
    click(page, "Erase", RED)
    click(page, "Add", RED)
    assert decoded(downloaded(page, "Download mask")[1])[RED[::-1]][0] == 255


def test_a_crops_window_is_dragged_and_resized(page, api):
    pick(page, "Crops")
    settled(page)
    automatic = downloaded(page, "Download 1:1 crop")[1]
    drag(page, (160, 120), (330, 120))
    moved = downloaded(page, "Download 1:1 crop")[1]
    assert moved == api("crop", DISCS, window="80,0,320,240")
    drag(page, (80, 0), (180, 100))
    smaller = downloaded(page, "Download 1:1 crop")[1]
    assert decoded(smaller).shape[:2] == pytest.approx((140, 140), abs=1)
    assert np.array_equal(decoded(smaller)[-9:, -9:, :3], two_discs()[-9:, -9:])

    drag(page, (319, 239), (299, 219))  # Nothing covers the photo's last corner.
    assert len(decoded(downloaded(page, "Download 1:1 crop")[1])) == pytest.approx(120, abs=1)

    choose(page, ("other.png", DISCS))
    assert downloaded(page, "Download 1:1 crop")[1] == automatic
    open_photo(page, "discs.png")
    button(page, "Reset 1:1 crop").click()
    assert downloaded(page, "Download 1:1 crop")[1] == automatic


def test_the_keyboard_alone_does_the_whole_job(visit, sam_weights):
    def tab_to(control, key="Tab"):
        for _ in range(40):
            page.keyboard.press(key)
            if control.evaluate("control => control === document.activeElement"):
                assert control.evaluate(
                    """control => [control, control.parentElement].some((ringed) =>
                        getComputedStyle(ringed).outlineStyle !== "none")"""
                )
                return
        pytest.fail(f"Tab does not reach {control}")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        settled(page)

    page = visit()
    with page.expect_file_chooser() as chooser:
        tab_to(button(page, "Choose photos"))
        page.keyboard.press("Enter")
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": DISCS} for name in "ab"])
    expect(page.locator("#name")).to_have_text("a")
    settled(page)
    tab_to(page.locator("#list :checked"))
    press("ArrowDown")
    expect(page.locator("#name")).to_have_text("b")
    tab_to(page.get_by_role("application"))
    press("c", *["Shift+ArrowRight"] * 5, "Enter")
    assert holds(page, RED, BLUE) == [False, True]
    press("b", "Shift+Enter", *["Shift+ArrowLeft"] * 10, "Enter")
    assert holds(page, RED, (160, 120), GROUND) == [True, True, False]
    press("Control+z")
    assert holds(page, RED, (160, 120), BLUE) == [False, False, True]
    fitting = zoom(page)
    press("+")
    assert zoom(page) > fitting

    tab_to(page.locator("#views :checked"), "Shift+Tab")
    press("ArrowRight", "ArrowRight")
    tab_to(page.get_by_role("application"))
    press("0", *["Shift+ArrowDown"] * 5, *["ArrowUp"] * 9)
    tab_to(button(page, "Download 1:1 crop"))
    crop = downloaded(page, lambda: page.keyboard.press("Enter"))[1]
    assert 150 < len(decoded(crop)) < 230 and corner_of(crop)[1] == 0


def test_touch_does_the_whole_job_on_a_phone(visit, sam_weights):
    def swipe(*paths):
        """Each finger goes from one pixel of the photo to another."""
        ends = np.array([[spot(page, *point) for point in path] for path in paths])
        for kind, share in (("Start", 0), ("Move", 0.5), ("Move", 1)):
            spots = ends[:, 0] * (1 - share) + ends[:, 1] * share
            points = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(spots)]
            devtools.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )
        page.wait_for_timeout(100)  # Or it is a fling, which the next tap only stops.
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settled(page)

    page = visit(**PHONE)
    devtools = page.context.new_cdp_session(page)
    choose(page, ("discs.png", DISCS))
    page.get_by_label("Choose", exact=True).tap()
    settled(page)
    page.touchscreen.tap(*spot(page, *ON_BLUE))
    expect(page.locator("#verdict")).to_have_text("Fixed by you.")
    page.get_by_label("Brush", exact=True).tap()
    swipe([(120, 30), (200, 30)])
    fitting = zoom(page)
    swipe([(140, 200), (120, 200)], [(180, 200), (200, 200)])
    assert zoom(page) == pytest.approx(2 * fitting, abs=3)
    button(page, "Fit").tap()
    assert holds(page, RED, BLUE, GROUND, (130, 200)) == [False, True, True, False]
    page.get_by_role("radio", name="Crops").tap()
    settled(page)
    swipe([(200, 120), (40, 120)])
    assert corner_of(downloaded(page, button(page, "Download 1:1 crop").tap)[1]) == (0, 0)


def test_every_view_fits_a_phone(visit):
    def assert_fits():
        overflowing = page.evaluate(
            """[...document.querySelectorAll("body *:not(#list *, #crops *)")]
                .filter((element) => element.getBoundingClientRect().right > 360)
                .map((element) => element.outerHTML.slice(0, 60))"""
        )
        assert overflowing == []

    page = visit(failing_requests=True, color_scheme="dark", **PHONE)
    assert_fits()
    name = "long" * 40
    choose(page, *[(f"{name}.png", encoded(two_discs()[110:120]))] * 6)
    page.get_by_text("Method: fast").tap()
    page.get_by_label("Layout").select_option("canvas")
    page.get_by_label("Other shape").fill("9:1")
    for view in ("Crops", "Maps", "Select"):
        pick(page, view)
        settled(page)
        assert_fits()
    choose(page, (f"{name}.txt", b"words"))
    expect(page.locator("#problem")).to_contain_text("Not an image")
    assert_fits()
