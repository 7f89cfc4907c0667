"""One whole job in Firefox. The other tests use Chromium."""

import base64

from tests.server.page.driving import (
    BLUE,
    DISCS,
    GROUND,
    ON_BLUE,
    RED,
    SAVED,
    decoded,
    require_program,
    unzipped,
)
from tests.server.page.firefox import firefox, waited_for


def test_a_photo_is_fixed_kept_and_downloaded(address, api, sam_weights, tmp_path):
    require_program("firefox")
    (photo := tmp_path / "discs.png").write_bytes(DISCS)
    with firefox(tmp_path) as page:
        page.send("Navigate", url=f"{address}/")
        page.send("ElementSendKeys", id=page.element("#files"), text=str(photo))
        page.element("#verdict[data-standing=clear]")
        page.click("[value=choose]")
        page.drag(320, ON_BLUE)
        page.click("[value=brush]")
        page.drag(320, (120, 30), (200, 30))
        page.click("[value=crops]")
        page.drag(320, (200, 120), (10, 120))

        page.evaluate(SAVED)
        photo.unlink()
        page.send("Refresh")
        page.element("#verdict[data-standing=fixed]")
        page.click("[value=select]")
        screenshot = page.send("TakeScreenshot", id=page.element("#picture"), full=False)
        page.click("#download-all")
        files = unzipped(waited_for(tmp_path / "popout.zip").read_bytes())

    assert files["crops/discs_1x1.png"] == api("crop", DISCS, window="0,0,240,240")
    alpha, seen = decoded(files["cutouts/discs.png"])[..., 3], decoded(base64.b64decode(screenshot))
    scale = len(seen) / 240
    for (x, y), is_kept in ((RED, False), (BLUE, True), (GROUND, True)):
        assert alpha[y, x] == 255 * is_kept
        assert (seen[int(y * scale), int(x * scale)].min() < 120) == is_kept  # The rest is pale.
