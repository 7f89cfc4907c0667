import io
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from popout.evaluation.maps import entry_of_maps, evaluate_pairs
from popout.evaluation.reports.exports import PLOT_NAMES, Exports
from popout.evaluation.reports.page import best_and_worst
from popout.evaluation.reports.plots import plots_of
from popout.io.pairing import pair_maps


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())

    def embedded(self, kind):
        start = f"data:image/{kind};base64,"
        return [b64decode(one[len(start) :]) for one in self.sources if one.startswith(start)]


def labels(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def entry_of(maps, masks, name="maps"):
    samples = pair_maps(maps, masks)
    return entry_of_maps(name, samples, evaluate_pairs(samples))


def test_compare_writes_one_page_that_holds_everything(popout_command, small_set):
    arguments = ["-m", "ft", "--report", "out/report.html", "--plots", "out"]
    status, table, errors = popout_command("compare", *small_set, *arguments)
    assert (status, errors) == (0, "")
    page = Page("out/report.html")
    assert set(table.splitlines()[1].split()) <= set(page.texts)
    assert {"What refinement changes", "Time against accuracy", "Best", "Worst"} <= set(page.texts)
    assert any(text.startswith("±0.") for text in page.texts)

    svgs, jpegs = page.embedded("svg+xml"), page.embedded("jpeg")
    assert len(page.sources) == len(svgs) + len(jpegs)
    assert svgs == [Path(f"out/{name}.svg").read_bytes() for name in PLOT_NAMES]
    assert all("ft" in labels(svg) for svg in svgs)
    assert [max(Image.open(io.BytesIO(jpeg)).size) for jpeg in jpegs] == [160] * (2 * 3 * 3)
    for name in PLOT_NAMES:
        with Image.open(f"out/{name}.png") as plot:
            assert plot.format == "PNG"
    Exports(plots=Path("out")).check([], [])  # Its own plots may be replaced.


def test_names_stay_text_in_the_page_and_its_plots(popout_command, save, mask):
    folder, file = r"_<script>$\x^$ & 猫", "<iframe src=x>\n.png"
    save(mask, f"{folder}/{file}", f"<b>masks/{file}")
    status, _, errors = popout_command("eval", folder, "--masks", "<b>masks", "--report", "r.html")
    assert (status, errors) == (0, "")
    page = Page("r.html")
    assert not page.tags & {"script", "iframe", "b"}
    assert {folder, "<b>masks", r"<iframe src=x>\n.png · S 1.000"} <= set(page.texts)
    assert [folder in labels(svg) for svg in page.embedded("svg+xml")] == [True] * 3


def test_a_long_path_keeps_its_end_in_a_plot(saliency, mask):
    entry = entry_of(saliency, mask, "experiments/" * 30 + "final")
    svg = plots_of([entry])["precision-recall"].encoded("svg")
    assert any(len(label) < 40 and label.endswith("/final") for label in labels(svg))


def test_gallery_ranks_cases_and_passes_over_empty_masks(saliency, mask):
    shifts = [12, 0, 30, 6, 18, 36, 24]
    maps = [np.roll(saliency, shift) for shift in shifts]
    gallery = best_and_worst(entry_of([*maps, saliency * 0], [mask] * 7 + [mask & False]))
    shown = {kind: [shifts[int(case.name)] for case in cases] for kind, cases in gallery.items()}
    assert shown == {"Best": [0, 6, 12], "Worst": [36, 30, 24]}
    assert list(gallery["Best"][0].pictures) == ["mask", "map"]
    assert list(best_and_worst(entry_of(saliency, mask & False))) == ["Best"]
