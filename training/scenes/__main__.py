"""Compose scenes into the work folder, as JPEG photos and PNG alphas. Resumable."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat

from training import photos
from training.scenes.compose import SHARES, compose
from training.scenes.sources import Sources

SCENES = 11_000
# Made besides those, as shares of their number.
FURTHER = {"portrait": 18 / 110, "dial": 5 / 110, "package": 7 / 110}


def write_scene(index: int, kind: str, sources: Sources, folder: Path) -> None:
    path = folder / f"{index:05}-{kind}.png"
    if path.exists():
        return
    random = np.random.default_rng(index)
    photo, alpha = compose(random, sources, kind)
    quality, chroma = int(random.integers(72, 101)), int(random.choice([0, 2]))
    Image.fromarray(photo).save(path.with_suffix(".jpg"), quality=quality, subsampling=chroma)
    Image.fromarray(alpha).save(path.with_suffix(".partial"), "png", compress_level=1)
    path.with_suffix(".partial").replace(path)


def write_people_masks(annotations: Path, folder: Path) -> None:
    """Every label but the background's is a part of the person."""
    for path in annotations.glob("*.mat"):
        mask = (loadmat(path)["groundtruth"] > 0) * np.uint8(255)
        Image.fromarray(mask).save(folder / f"{path.stem}.png", compress_level=1)


def main() -> None:
    parser = photos.parser(__doc__)
    parser.add_argument(
        "--scenes", type=int, default=SCENES, help="how many, besides the further ones"
    )
    arguments = parser.parse_args()
    for name in ("people", "scenes"):
        (arguments.work / name).mkdir(parents=True, exist_ok=True)
    write_people_masks(arguments.people / "annotations" / "pixel-level", arguments.work / "people")
    real = photos.load(arguments)
    if not (real.people and real.products):
        raise SystemExit(
            "no masks of people, or none of products: run training.product_masks first"
        )
    kinds = np.random.default_rng(0).choice([*SHARES], arguments.scenes, p=[*SHARES.values()])
    further = [kind for kind, share in FURTHER.items() for _ in range(round(len(kinds) * share))]
    for index, kind in enumerate([*kinds.tolist(), *further]):
        pairs = real.held_out_duts if photos.is_held_out(index) else real.duts
        sources = Sources(pairs, real.people, real.products)
        write_scene(index, kind, sources, arguments.work / "scenes")


if __name__ == "__main__":
    main()
