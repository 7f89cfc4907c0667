"""How long a click in the web page takes to show, in Chromium, on photos of 12 megapixels.

Run on an idle machine: python -m benchmarks.frontends.page
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.frontends.browser import chromium, settled, spot
from benchmarks.frontends.serving import serving
from benchmarks.markdown import print_table
from benchmarks.speeds.photos import Sample, samples
from training.pointing_cases import deepest_error

# From the release of the button to the frame after each new mask is drawn.
_STOPWATCH = """
    const { drawImage } = CanvasRenderingContext2D.prototype;
    let released, last;
    const start = (event) => ([released, window.times] = [event.timeStamp, []]);
    addEventListener("pointerup", start, true);
    CanvasRenderingContext2D.prototype.drawImage = function (mask, ...place) {
      if (mask !== last) setTimeout(() => window.times?.push(performance.now() - released));
      last = mask;
      drawImage.call(this, mask, ...place);
    };
"""


def timed_steps(page: Page, sample: Sample) -> Iterator[tuple[str, list[float]]]:
    """Each step's milliseconds to its first mask and to its last."""
    mask = np.asarray(Image.open(sample.mask)) > 127
    inside, outside = (deepest_error(np.zeros_like(one), one).pixel for one in (mask, ~mask))

    def pick(tool: str) -> None:
        page.get_by_role("radio", name=tool, exact=True).check()

    def times() -> list[float]:
        settled(page)
        return page.evaluate("new Promise((done) => setTimeout(() => done(times), 100))")

    def click(pixel: tuple[int, int]) -> list[float]:
        page.mouse.click(*spot(page, *pixel))
        return times()

    pick("Move")
    page.set_input_files("#files", sample.photo)
    page.get_by_role("heading", name=sample.photo.name).wait_for()
    settled(page)
    pick("Choose")
    yield "The first click, in the instant that the tool is picked", click(inside)
    pick("Add")
    yield "A click that adds", click(outside)
    pick("Remove")
    yield "A click that removes", click(inside)
    page.get_by_role("button", name="Full size").click()
    yield "Zooming to full size", times()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=8)
    count, found = parser.parse_args().photos, defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, serving() as server, sync_playwright() as driver:
        page = chromium(driver).new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(_STOPWATCH)
        page.goto(f"http://{server.host}/")
        page.set_input_files("#files", "examples/coffee.jpg")
        page.get_by_role("radio", name="Choose").check()  # The server loads SAM.
        settled(page)
        for sample in samples(Path(scratch), 12, count)[1]:
            for step, times in timed_steps(page, sample):
                found[step].append((times[0], times[-1]))
    rows = (
        [step, *(round(statistics.median(each)) for each in zip(*times, strict=True))]
        for step, times in found.items()
    )
    print_table(["Median ms", "To the first mask", "To the finished edges"], rows)


if __name__ == "__main__":
    main()
