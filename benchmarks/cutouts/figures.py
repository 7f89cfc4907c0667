"""Draws the README's picture and the manual's close-ups from the example photos.

Run: python -m benchmarks.cutouts.figures
"""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import popout

ROOT = Path(__file__).parents[2]
CLOSE_UPS = {"astronaut": (140, 5, 320, 185), "coffee": (330, 30, 510, 210)}
CLICK = (400, 430)
WIDTH, GAP, CAPTION = 1400, 8, 34
BACKDROP = "#dfe6ee"

Row = list[tuple[str, Image.Image]]


def _strip(row: Row) -> Image.Image:
    """Captioned pictures of one height, which together have the figure's width."""
    aspects = sum(picture.width / picture.height for _, picture in row)
    height = round((WIDTH - GAP * (len(row) - 1)) / aspects)
    strip, left = Image.new("RGB", (WIDTH, height + CAPTION), "white"), 0
    for caption, picture in row:
        width = round(picture.width * height / picture.height)
        strip.paste(picture.resize((width, height), Image.Resampling.LANCZOS), (left, 0))
        ImageDraw.Draw(strip).text((left, height + 4), caption, "#222", ImageFont.load_default(19))
        left += width + GAP
    return strip


def _save(rows: list[Row], name: str) -> None:
    strips = [*map(_strip, rows)]
    figure, top = Image.new("RGB", (WIDTH, sum(strip.height for strip in strips))), 0
    for strip in strips:
        figure.paste(strip, (0, top))
        top += strip.height
    figure.save(ROOT / "docs" / "figures" / name, quality=90, subsampling=0)


def main() -> None:
    photos = {name: Image.open(ROOT / "examples" / f"{name}.jpg") for name in CLOSE_UPS}
    subjects = {name: popout.detect(photo) for name, photo in photos.items()}
    close_ups: Row = []
    for name, box in CLOSE_UPS.items():
        cutout = subjects[name].cutout("#1565c0")
        close_ups += [("Photo", photos[name].crop(box)), ("Cut-out", cutout.crop(box))]
    _save([close_ups], "close-ups.jpg")

    astronaut, coffee = subjects["astronaut"], subjects["coffee"]
    clicked = photos["astronaut"].copy()
    ImageDraw.Draw(clicked).circle(CLICK, 16, "#1565c0", "white", 4)
    portraits = [
        ("Photo", photos["astronaut"]),
        ("Saliency map", astronaut.map_image()),
        ("Cut-out", astronaut.cutout(BACKDROP)),
        ("Crop to 9:16", astronaut.crop("9:16")),
        ("Avatar", astronaut.crop(head=True)),
    ]
    products = [
        ("Photo", photos["coffee"]),
        ("On a canvas, with shadow", coffee.cutout(BACKDROP, canvas=(500, 500), shadow=True)),
        ("One click ...", clicked),
        ("... chooses the helmet", astronaut.select(at=[CLICK]).cutout(BACKDROP)),
    ]
    _save([portraits, products], "examples.jpg")


if __name__ == "__main__":
    main()
