"""How near a thumbnail made from a JPEG's one small decoding is to one made from the whole photo.

Run: python -m benchmarks.speeds.thumbnails
"""

import io

import cv2
import numpy as np
from PIL import Image

from benchmarks.markdown import print_table
from benchmarks.yardstick import data_folder
from popout.io.defaults import DEFAULT_QUALITY
from popout.io.photo import Photo
from popout.outputs.crop import cropped
from popout.outputs.geometry import Box

# The real photos are tiled to 12 megapixels, since enlarged ones would have no fine detail.
SIZE, SCALE = (4000, 3000), 8
SPARE = (1.1, 2)


def jpeg(image: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "jpeg", quality=quality)
    return file.getvalue()


def likeness(picture: Image.Image, reference: Image.Image) -> tuple[float, float]:
    """PSNR, and the strength of fine detail beside the reference's."""
    first, second = np.asarray(picture), np.asarray(reference)
    details = [cv2.Laplacian(each, cv2.CV_32F).std() for each in (first, second)]
    return cv2.PSNR(first, second), details[0] / details[1]


def main() -> None:
    scores: dict[str, list[tuple[float, float]]] = {}
    for path in sorted((data_folder() / "large-photos").glob("*.jpg")):
        rgb = Photo(path).pixels().rgb
        growth = [(0, SIZE[1] - rgb.shape[0]), (0, SIZE[0] - rgb.shape[1]), (0, 0)]
        photo = Photo(jpeg(Image.fromarray(np.pad(rgb, growth, "symmetric")), 92))
        whole = photo.pixels().image()
        for spare in SPARE:
            size = (round(SIZE[0] / SCALE / spare), round(SIZE[1] / SCALE / spare))
            reference = whole.resize(size, Image.Resampling.LANCZOS)
            ours = next(cropped(photo, [(Box(0, 0, *SIZE), size)], size))
            name = f"From a decoding {spare} times its size"
            scores.setdefault(name, []).append(likeness(ours, reference))
        saved = Image.open(io.BytesIO(jpeg(reference, DEFAULT_QUALITY)))
        name = "From the whole photo, saved as JPEG"
        scores.setdefault(name, []).append(likeness(saved, reference))
    print_table(
        ["Thumbnail", "PSNR, dB", "Fine detail"],
        ([name, *(f"{mean:.3g}" for mean in np.mean(each, 0))] for name, each in scores.items()),
    )


if __name__ == "__main__":
    main()
