"""Our ONNX graph of DINOv2 against the model written out in NumPy."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from popout.errors import ModelError
from popout.networks.dinov2 import Dinov2, load_dinov2
from popout.networks.dinov2_tensors import graph_tensors
from popout.networks.hardware import Hardware

ROWS, COLUMNS = 5, 7


@pytest.fixture(scope="module")
def photo():
    with Image.open(Path(__file__).parents[2] / "examples" / "coffee.jpg") as image:
        return np.array(image.resize((14 * COLUMNS, 14 * ROWS)))


@pytest.fixture(scope="module")
def exact(dinov2_weights):
    return Dinov2(dinov2_weights, Hardware(), int8=False)


def standardised(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)


def plain_tokens(tensors, photo, positions):
    def linear(x, name):
        return x @ tensors[f"{name}.weight"].reshape(-1, x.shape[1]).T + tensors[f"{name}.bias"]

    def norm(x, name):
        return standardised(x) * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    pixels = (photo / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    patches = pixels.reshape(ROWS, 14, COLUMNS, 14, 3).transpose(0, 2, 4, 1, 3).reshape(-1, 588)
    first = tensors["embeddings.cls_token"][0] + tensors["embeddings.position_embeddings"][0, 0]
    x = np.vstack([first, linear(patches, "embeddings.patch_embeddings.projection") + positions])
    layers, gathered = [], []
    for at in (f"encoder.layer.{layer}" for layer in range(12)):
        query, key, value = (
            linear(norm(x, f"{at}.norm1"), f"{at}.attention.attention.{part}")
            .reshape(-1, 6, 64)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        heads = (softmax(query @ key.swapaxes(1, 2) / 8, axis=2) @ value).swapaxes(0, 1)
        gathered.append(heads.reshape(-1, 384))
        attended = linear(gathered[-1], f"{at}.attention.output.dense")
        x = x + attended * tensors[f"{at}.layer_scale1.lambda1"]
        hidden = linear(norm(x, f"{at}.norm2"), f"{at}.mlp.fc1")
        mixed = linear(hidden * (1 + erf(hidden / 2**0.5)) / 2, f"{at}.mlp.fc2")
        x = x + mixed * tensors[f"{at}.layer_scale2.lambda1"]
        layers.append(standardised(x))
    return np.hstack(layers[2::3]), gathered[9]


def test_the_float_graph_is_the_published_model(dinov2_weights, exact, photo):
    positions = exact._positions_for(ROWS, COLUMNS)
    layers, gathered = plain_tokens(load_file(dinov2_weights), photo, positions)
    np.testing.assert_allclose(exact(photo), layers, atol=5e-3)
    np.testing.assert_allclose(exact.taps(photo)[-1], gathered, atol=5e-3)


def test_int8_tokens_point_the_same_way(exact, photo):
    quick, slow = load_dinov2(Hardware())(photo), exact(photo)
    cosines = (quick * slow).sum(1) / np.linalg.norm(quick, axis=1) / np.linalg.norm(slow, axis=1)
    assert cosines.mean() > 0.98


def test_int8_weights_cannot_saturate_a_cpu_without_vnni(dinov2_weights):
    arrays = graph_tensors(load_file(dinov2_weights).get, int8=True).values()
    largest = max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


def test_damaged_weights_are_named(tmp_path):
    (tmp_path / "blob").write_bytes(b"half a download")
    (tmp_path / "model.safetensors").symlink_to("blob")
    with pytest.raises(ModelError, match="blob: damaged"):
        load_dinov2(Hardware(), str(tmp_path))
