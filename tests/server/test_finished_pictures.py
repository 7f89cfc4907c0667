import io
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

ASTRONAUT = (Path(__file__).parents[2] / "examples/astronaut.jpg").read_bytes()


@pytest.fixture
def post(client):
    return lambda route, file, **data: client.post(f"/api/{route}", files={"file": file}, data=data)


def test_a_crop_of_a_jpeg_is_a_jpeg_and_its_loss_is_in_a_header(post):
    answer = post("crop", ASTRONAUT, aspect="16:9")
    assert answer.headers["content-type"] == "image/jpeg"
    assert answer.headers["popout-warning"].startswith("the 16:9 crop cuts")
    padded = post("crop", ASTRONAUT, size="320x180", pad="blur")
    assert Image.open(io.BytesIO(padded.content)).size == (320, 180)
    assert "popout-warning" not in padded.headers


def test_split_answers_with_a_zip_file_within_the_limit(post):
    photo, file = np.random.default_rng(0).integers(60, 70, (100, 300, 3), np.uint8), io.BytesIO()
    photo[20:80, 30:90] = photo[30:70, 200:250] = (240, 30, 30)
    Image.fromarray(photo).save(file, "png")
    fields = {"method": "ft", "split": True, "shadow": True}
    answer = post("cutout", file.getvalue(), canvas="200x200", **fields)
    assert answer.headers["popout-warning"].startswith("enlarged")
    with ZipFile(io.BytesIO(answer.content)) as archive:
        sizes = {name: Image.open(archive.open(name)).size for name in archive.namelist()}
    assert sizes == {"1.png": (200, 200), "2.png": (200, 200)}
    for canvas in ("9000x9000", "15000x15000"):
        refused = post("cutout", file.getvalue(), canvas=canvas, **fields)
        assert "limit of 100 megapixels" in refused.json()["detail"]
