"""The recipes of the networks run from end to end, for a step each, and give usable graphs."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from popout.detail import strays
from popout.networks import shipped
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")


@pytest.fixture
def folders(tiny_duts, tmp_path):
    """The same discs, laid out as people and as labelled products too."""
    people, work = tmp_path / "people", tmp_path / "work"
    shutil.copytree(tiny_duts / "DUTS-TR-Image", people / "photos")
    shutil.copytree(tiny_duts / "DUTS-TR-Mask", work / "products")
    (people / "annotations/pixel-level").mkdir(parents=True)
    for mask in (work / "products").iterdir():
        labels = {"groundtruth": np.asarray(Image.open(mask)) // 50}
        savemat(people / f"annotations/pixel-level/{mask.stem}.mat", labels)
    return tiny_duts, people, people / "photos", "--work", work


def test_the_networks_are_trained(train, folders, dinov2_weights, tmp_path):
    duts, _, _, *work = folders
    trial = ("--steps", 1, "--device", "cpu")
    train("scenes", *folders, "--scenes", 25)
    train("fast", duts, *work, *trial, "--output", tmp_path / "compact.onnx")
    train("best", duts, *work, *trial)
    train("fast_scenes", *folders, *trial, "--output", tmp_path / "fast.onnx")
    train("best_scenes", *folders, *trial, "--output", tmp_path / "best.onnx")
    train("detail", *folders, *trial, "--output", tmp_path / "detail.onnx")
    train("enlarging", *folders, *trial, "--output", tmp_path / "enlarging.onnx")

    def run(name, **inputs):
        graph = (tmp_path / f"{name}.onnx").read_bytes()
        outputs = Network(graph, Hardware())(**inputs)
        assert all(np.isfinite(output).all() for output in outputs)
        return outputs[0].shape

    pixels = np.random.default_rng(0).integers(0, 256, (1, 96, 160, 8), np.uint8)
    photo, tokens = pixels[..., :3].copy(), np.zeros((1, 6, 10, 1536), np.float32)
    assert run("compact", photo=photo) == (1, 24, 24, 40)
    assert run("fast", photo=photo) == (1, 1, 48, 80)
    assert run("best", photo=photo, patches=tokens, class_token=tokens[0, 0, :1]) == (1, 1, 48, 80)
    assert run("detail", planes=pixels) == (1, 1, 96, 160)
    assert run("enlarging", planes=pixels[:, :, :96, :4].copy()) == (1, 1, 96, 96)


def test_the_odds_of_strays_are_fitted(train, folders, tmp_path):
    train("scenes", *folders, "--scenes", 25)
    printed = train("strays", *folders, "--output", tmp_path / "strays.npz")
    assert "Held-out scenes, along geodesics: removes" in printed
    for name, shipped_array in np.load(strays.SHIPPED).items():
        refitted = np.load(tmp_path / "strays.npz")[name]
        assert np.isfinite(refitted).all()
        assert refitted.shape == shipped_array.shape


def test_a_restored_network_computes_what_its_graph_does(train, dinov2_weights, disc):
    import torch

    from training.graphs import WEIGHTS_FOLDER
    from training.networks.compact import ShippedCompactNetwork
    from training.networks.restore import restore

    network, photo = ShippedCompactNetwork(), disc[0][None, :96].copy()
    restore(network, WEIGHTS_FOLDER / "fast.onnx", {"photo": torch.from_numpy(photo)})
    (expected,) = Network(shipped.shipped_graph("fast"), Hardware())(photo=photo)
    assert network(torch.from_numpy(photo))[0].detach().numpy() == pytest.approx(expected, abs=1e-2)


def test_a_product_is_labelled_from_its_prompts(train, dinov2_weights, disc, tmp_path):
    Image.fromarray(disc[0]).save(tmp_path / "disc.jpg", quality=95)
    steps = [{"box": [58, 24, 122, 88]}, {"line": [[5, 5], [40, 5]], "width": 3}]
    (tmp_path / "prompts.json").write_text(json.dumps({"photos": {"disc": {"steps": steps}}}))
    train("product_masks", tmp_path, "--work", tmp_path, "--prompts", tmp_path / "prompts.json")
    mask = np.asarray(Image.open(tmp_path / "products/disc.png")) > 127
    assert mask[5, 10:35].all()
    assert (mask != disc[1])[10:].mean() < 0.02
