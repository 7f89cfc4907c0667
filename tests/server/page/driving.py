"""What a user does on the page, and what they see."""

import base64
import io
import os
import shutil
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.frontends.browser import settled, spot
from tests.server.asking import encoded

EXAMPLES = Path(__file__).parents[3] / "examples"
COFFEE, ASTRONAUT = EXAMPLES / "coffee.jpg", EXAMPLES / "astronaut.jpg"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
RED, BLUE, GROUND = (90, 120), (240, 110), (160, 30)
"""Pixels of `two_discs`."""
ON_RED, ON_BLUE = (90, 145), (240, 132)
"""Others to click, since a pin hides what is under it."""

SAVED = """async () => {
    // Until its work is saved, the page asks before it is left.
    for (const start = Date.now(); Date.now() < start + 120_000; ) {
        if (dispatchEvent(new Event("beforeunload", { cancelable: true }))) return;
        await new Promise(requestAnimationFrame);
    }
    throw new Error("the work is never saved");
}"""
_PIXELS = """async (image) => {
    await image.decode();
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""
_OVERLAY = """async (overlay) => {
    await new Promise(requestAnimationFrame);
    const [whole, part] = [overlay, picture].map((each) => each.getBoundingClientRect());
    const box = [part.left - whole.left, part.top - whole.top, part.right - whole.left,
                 part.bottom - whole.top];
    return [overlay.toDataURL().split(",")[1], box.map((edge) => edge * devicePixelRatio)];
}"""


def require_program(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} on PATH")


def decoded(content):
    return np.array(Image.open(io.BytesIO(content)).convert("RGBA"), int)


def two_discs():
    photo = np.full((240, 320, 3), (70, 125, 80), np.uint8)
    cv2.circle(photo, RED, 55, (205, 50, 40), cv2.FILLED)
    cv2.circle(photo, BLUE, 40, (40, 60, 215), cv2.FILLED)
    grain = np.random.default_rng(0).normal(0, 4, photo.shape)
    return (photo + grain).clip(0, 255).astype(np.uint8)


DISCS = encoded(two_discs())
WALL = encoded(np.full((60, 80, 3), 90, np.uint8))


def choose(page, *photos):
    """Each photo is a path, or a name and its content."""
    named = [(each.name, each.read_bytes()) if isinstance(each, Path) else each for each in photos]
    files = [{"name": name, "mimeType": "", "buffer": content} for name, content in named]
    page.set_input_files("#files", files)
    expect(page.locator("#name")).to_have_text(named[0][0])


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def pick(page, name):
    """A view, a tool or a background."""
    page.get_by_role("radio", name=name, exact=True).check()


def open_photo(page, name):
    page.locator(f"#list [title='{name}']").click()


def click(page, tool, point):
    pick(page, tool)
    page.mouse.click(*spot(page, *point))
    settled(page)


def drag(page, start, end):
    page.mouse.move(*spot(page, *start))
    page.mouse.down()
    page.mouse.move(*spot(page, *end), steps=3)
    page.mouse.up()
    settled(page)


def reload(page):
    page.evaluate(SAVED)
    page.reload()


def outlast(page, milliseconds):
    """Waits on the page's own clock, so that its shorter timers have run, however busy it is."""
    page.evaluate(f"new Promise((resume) => setTimeout(resume, {milliseconds}))")


def shown(page, selector):
    return decoded(base64.b64decode(page.locator(selector).evaluate(_PIXELS)))


def selected(page):
    """Which pixels of the photo the page shows without a veil."""
    content, box = page.locator("#overlay").evaluate(_OVERLAY)
    size = [int(side) for side in page.locator("#size").inner_text().split(",")[0].split()[::2]]
    veil = Image.open(io.BytesIO(base64.b64decode(content))).getchannel("A").crop(box)
    return np.array(veil.resize(size, Image.Resampling.BOX)) < 92


def holds(page, *points):
    mask = selected(page)
    return [bool(mask[y, x]) for x, y in points]


def downloaded(page, act):
    """The name and content of the file that an action, or the button of that name, saves."""
    with page.expect_download() as download:
        button(page, act).click() if isinstance(act, str) else act()
    return download.value.suggested_filename, download.value.path().read_bytes()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {member: archive.read(member) for member in archive.namelist()}
