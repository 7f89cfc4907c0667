"""Draws the README's two pictures from the example photos.

Run: python -m benchmarks.cutouts.figures
"""

from pathlib import Path

from PIL import Image

import popout

ROOT = Path(__file__).parents[2]
CLOSE_UPS = {"astronaut": (140, 5, 320, 185), "coffee": (330, 30, 510, 210)}
GAP = 6


def _row(pictures: list[Image.Image], height: int, name: str) -> None:
    scaled = [one.resize((one.width * height // one.height, height)) for one in pictures]
    row, left = Image.new("RGB", (sum(one.width + GAP for one in scaled) - GAP, height), "white"), 0
    for one in scaled:
        row.paste(one, (left, 0))
        left += one.width + GAP
    row.save(ROOT / "docs" / "figures" / name, quality=90, subsampling=0)


def main() -> None:
    overview, close_ups = [], []
    for name, box in CLOSE_UPS.items():
        path = ROOT / "examples" / f"{name}.jpg"
        photo, subject = Image.open(path), popout.detect(path)
        overview += [photo, subject.map_image(), subject.cutout("#dfe6ee"), subject.crop("9:16")]
        close_ups += [photo.crop(box), subject.cutout("#1565c0").crop(box)]
    _row(overview, 200, "examples.jpg")
    _row(close_ups, 360, "close-ups.jpg")


if __name__ == "__main__":
    main()
