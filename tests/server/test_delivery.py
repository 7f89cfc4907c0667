import io

import numpy as np
from PIL import Image


def test_a_dark_photo_comes_back_dark_with_its_credit_and_without_its_place(client, disc):
    dark = disc[0][..., 0] // 4
    tags = Image.Exif()
    tags[315], tags[33432] = "An artist", "A notice"
    tags.get_ifd(0x8825)[28] = b"Hidden Town"
    upload = io.BytesIO()
    Image.fromarray(dark * np.uint16(257)).save(upload, "png", exif=tags)
    answer = client.post(
        "/api/crop",
        files={"file": upload.getvalue()},
        data={"aspect": "4:3", "method": "ft"},
    )
    crop = Image.open(io.BytesIO(answer.content))
    assert np.array_equal(np.asarray(crop)[..., 0], dark)
    assert dict(crop.getexif()) == {315: "An artist", 33432: "A notice"}
