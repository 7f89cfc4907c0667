import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image


@pytest.fixture
def encoded():
    """Saves an array or image with Pillow and gives the bytes."""

    def save(picture, format="png", **options):
        buffer = io.BytesIO()
        image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        image.save(buffer, format, **options)
        return buffer.getvalue()

    return save


@pytest.fixture(scope="session")
def swapped_profile():
    """An ICC profile like sRGB's, but whose first channel is green and second is red."""
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    (tags,) = struct.unpack(">I", profile[128:132])
    table = profile[132 : 132 + 12 * tags]
    swapped = table.replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ").replace(b"????", b"gXYZ")
    return profile.replace(table, swapped)


@pytest.fixture
def heic():
    """Saves an RGB array of 8 or 16 bits as HEIC and gives the bytes."""

    def save(rgb, **options):
        buffer = io.BytesIO()
        mode = "RGB" if rgb.dtype == np.uint8 else "RGB;16"
        pillow_heif.encode(mode, rgb.shape[1::-1], rgb.tobytes(), buffer, quality=95, **options)
        return buffer.getvalue()

    return save
