"""Model-labelled masks of the training half of the product photos, from SAM 2.1 and prompts.

    python -m training.product_masks PRODUCTS --work WORK

writes WORK/products/NAME.png. The training half is the photos with an even number; the others are
the benchmark's. `product_prompts.json` says why a photo is left out, and gives each of the rest a
list of steps, in the photo's own pixels. Each step adds a region, or removes it if it has `cut`:

- `box`, with points `on` and `off` it: what SAM finds there.
- `flood`: the pixels joined to these points whose colour is `within` so many levels of theirs.
  SAM's masks are too coarse for narrow gaps.
- `line`: a stroke of a `width` through these points, for wires that SAM does not see.
- `polygon`: its inside, for the seams between parts and for false holes.

SAM looks at the photo's `window`, if it has one, so that a small product gets a finer mask.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image
from transformers import Sam2Model

from popout.arrays import UInt8Array
from popout.features.pieces import pieces
from popout.networks.binding import IMAGENET_DEVIATION, IMAGENET_MEAN

PROMPTS = Path(__file__).with_name("product_prompts.json")
MODEL = "facebook/sam2.1-hiera-small"
SIDE = 1024
# Regions are joined at this multiple of the photo's size; shrinking them antialiases the edge.
FINE = 4
SPECK_PIXELS = 8

Step = dict[str, Any]


class Segmenter:
    """SAM on one window of one photo. The costly embedding is kept in `cache`."""

    def __init__(
        self, model: Sam2Model, photo: Image.Image, window: list[int], cache: Path
    ) -> None:
        self.model, self.size, self.window = model, photo.size, window
        if not cache.exists():
            square = photo.crop(window).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
            pixels = (np.asarray(square, np.float32) - IMAGENET_MEAN) / IMAGENET_DEVIATION
            levels = model.get_image_embeddings(torch.from_numpy(pixels).permute(2, 0, 1)[None])
            torch.save([level.half() for level in levels], cache)
        self.embedding = [level.float() for level in torch.load(cache)]

    def __call__(self, step: Step) -> UInt8Array:
        prompt = {"input_boxes": self._in_square(step["box"]).reshape(1, 1, 4)}
        on, off = step.get("on", []), step.get("off", [])
        if on or off:
            prompt["input_points"] = self._in_square(on + off)[None, None]
            prompt["input_labels"] = torch.tensor([[[1] * len(on) + [0] * len(off)]])
        found = self.model(image_embeddings=self.embedding, multimask_output=False, **prompt)
        # The decoder's transposed convolutions leave a checkerboard, which would fray the edge.
        logits = cv2.GaussianBlur(found.pred_masks[0, 0, 0].numpy(), (3, 3), 0.6)
        left, top, right, bottom = (FINE * edge for edge in self.window)
        region = blank(self.size)
        region[top:bottom, left:right] = (
            cv2.resize(logits, (right - left, bottom - top), interpolation=cv2.INTER_CUBIC) > 0
        )
        return region

    def _in_square(self, points: list[Any]) -> torch.Tensor:
        start, end = np.reshape(self.window, (2, 2))
        return torch.tensor((np.reshape(points, (-1, 2)) - start) / (end - start) * SIDE).float()


def blank(size: tuple[int, int]) -> UInt8Array:
    return np.zeros((size[1] * FINE, size[0] * FINE), np.uint8)


def flooded(photo: Image.Image, step: Step) -> UInt8Array:
    fine = cv2.resize(np.asarray(photo), None, fx=FINE, fy=FINE, interpolation=cv2.INTER_CUBIC)
    region = blank(photo.size)
    within = (step["within"],) * 3
    for x, y in step["flood"]:
        reached = np.pad(blank(photo.size), 1)
        flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
        seed = (x * FINE + FINE // 2, y * FINE + FINE // 2)
        cv2.floodFill(fine, reached, seed, 0, within, within, flags)
        region |= reached[1:-1, 1:-1]
    return region


def drawn(size: tuple[int, int], step: Step) -> UInt8Array:
    points = np.rint(np.multiply(step.get("line") or step["polygon"], FINE)).astype(np.int32)
    if "polygon" in step:
        return cv2.fillPoly(blank(size), [points], 1)
    return cv2.polylines(blank(size), [points], False, 1, round(step["width"] * FINE))


def without_specks(region: UInt8Array) -> UInt8Array:
    labels, areas, _ = pieces(region > 0)
    return region & (areas >= SPECK_PIXELS * FINE**2)[labels]


def product_mask(photo: Image.Image, steps: list[Step], segment: Segmenter) -> UInt8Array:
    mask = blank(photo.size)
    for step in steps:
        if "box" in step:
            region = segment(step)
        elif "flood" in step:
            region = flooded(photo, step)
        else:
            region = drawn(photo.size, step)
        mask = mask & (1 - region) if step.get("cut") else mask | region
    mask = 1 - without_specks(1 - without_specks(mask))
    smooth = cv2.GaussianBlur(mask * 255, (0, 0), FINE / 3)
    return cv2.resize(smooth, photo.size, interpolation=cv2.INTER_AREA)


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("products", type=Path, help="the folder of product photos")
    parser.add_argument("--work", type=Path, required=True, help="for the masks and embeddings")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="label just these photos")
    parser.add_argument("--prompts", type=Path, default=PROMPTS)
    arguments = parser.parse_args()
    masks, embeddings = arguments.work / "products", arguments.work / "product-embeddings"
    for folder in (masks, embeddings):
        folder.mkdir(parents=True, exist_ok=True)
    model = Sam2Model.from_pretrained(MODEL).eval()
    recipes = json.loads(arguments.prompts.read_text())["photos"]
    for name in arguments.only or recipes:
        photo = Image.open(arguments.products / f"{name}.jpg").convert("RGB")
        window = recipes[name].get("window", [0, 0, *photo.size])
        cache = embeddings / f"{name}-{'-'.join(map(str, window))}.pt"
        mask = product_mask(photo, recipes[name]["steps"], Segmenter(model, photo, window, cache))
        Image.fromarray(mask).save(masks / f"{name}.png")
        print(name, flush=True)


if __name__ == "__main__":
    main()
