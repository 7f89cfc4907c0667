"""Each script of training/ runs on tiny made-up data, and popout can use what it writes."""

import re
import tomllib
from pathlib import Path

import numpy as np
import onnx
import pytest

import popout
from popout.networks.faces import find_faces, head_answer
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network
from popout.networks.sam import Prompt, Role, Sam
from popout.networks.shipped import shipped_graph
from popout.transfer import index
from training import duts
from training.validate import manifest

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")
TRAINING = Path(__file__).parents[2] / "training"
PHOTO = TRAINING.parent / "examples/coffee.jpg"


@pytest.fixture
def refit(train, tiny_duts, tmp_path):
    return lambda *script: train(
        *script, tiny_duts, "--stride", 1, "--output", tmp_path / "new.npz"
    )


def assert_finds(disc, **settings):
    photo, mask = disc
    saliency = popout.detect(photo, **settings).map
    assert saliency[mask].mean() > saliency[~mask].mean() + 0.1


@pytest.mark.parametrize(
    ("script", "module", "settings"),
    [
        ("hdct", "detectors.hdct", {"method": "hdct"}),
        ("lr", "detectors.lr", {"method": "lr"}),
        ("refiner", "refinement.local", {"method": "center", "refine": True}),
    ],
)
def test_a_refitted_file_works(refit, script, module, settings, disc, tmp_path, monkeypatch):
    shipped = popout.detect(PHOTO, **settings).map
    refit(script)
    monkeypatch.setattr(f"popout.{module}.SHIPPED", tmp_path / "new.npz")
    assert_finds(disc, **settings)
    assert not np.array_equal(popout.detect(PHOTO, **settings).map, shipped)


def test_a_refitted_index_works(refit, disc, tmp_path, monkeypatch):
    refit("transfer")
    monkeypatch.setattr(index, "SHIPPED", tmp_path / "new.npz")
    monkeypatch.setattr("popout.detectors.slsm.shipped_index", index.shipped_index.__wrapped__)
    for descriptor in index.DESCRIPTORS:
        assert_finds(disc, method="slsm", descriptor=descriptor)


def test_relearned_similarity_weights_tell_edges_apart(train, tiny_duts):
    relearned = train("similarity_weights", tiny_duts, "--stride", 2).splitlines()[-1]
    assert float(relearned.split("|")[-2]) > 0.9


def test_the_chooser_of_clicks_is_fitted(
    train, tiny_duts, sam_weights, disc, tmp_path, monkeypatch
):
    # Nothing in so plain a photo needs mending, unless no result is good enough.
    monkeypatch.setattr("training.pointing_cases.GOOD_ENOUGH", 1)
    train("pointing", tiny_duts, "--output", tmp_path / "chooser.npz")
    monkeypatch.setattr("popout.pointing.chooser.SHIPPED", tmp_path / "chooser.npz")
    chosen = popout.detect(disc[0]).select(at=[(90, 56)])
    assert (chosen.mask() != disc[1]).mean() < 0.02
    assert chosen.edit(add=[(5, 5)]).mask()[5, 5]


def test_the_decoder_is_tuned(train, tiny_duts, sam_weights, disc, tmp_path, monkeypatch):
    path = tmp_path / "tuning.npz"
    train("sam_tuning", tiny_duts, "--stride", 4, "--rounds", 2, "--output", path)
    monkeypatch.setattr("popout.networks.sam.TUNING", path)
    sam, prompts = Sam(sam_weights, Hardware()), [Prompt(0.5, 0.5, Role.INSIDE)]
    embedding = sam.embedding(disc[0])
    tuned = sam.tuned_mask(embedding, prompts).log_odds
    assert np.abs(tuned - sam.masks(embedding, prompts)[0].log_odds).max() > 0.01
    # What ships computes what was trained.
    import torch

    from training.sam_tuning import Decoder

    decoder = Decoder()
    with np.load(path) as changes:
        decoder.changes = {name: torch.tensor(each).float() for name, each in changes.items()}
    np.testing.assert_allclose(decoder(sam.inputs(embedding, prompts, None))[0], tuned, atol=5e-3)


def test_the_graphs_are_written(train, dinov2_weights, sam_weights, tmp_path):
    train("graphs", "--output", tmp_path)
    expected = [
        Path(name).name for name, entry in manifest().items() if "graphs" in entry["recipe"]
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(expected)
    assert all(onnx.load(tmp_path / name, load_external_data=False).graph.node for name in expected)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # PyTorch's, of its older exporter.
def test_the_heads_for_faces_and_glances_are_fitted_and_resume(
    train, tiny_duts, dinov2_weights, tmp_path, monkeypatch
):
    labels, head = tmp_path / "labels.json", tmp_path / "faces.onnx"
    labels.write_text('{"1": [[30, 30, 90, 90]], "11": []}')
    monkeypatch.setattr("training.face_teacher.LABELS", labels)
    arguments = (tiny_duts, "--work", tmp_path, "--output", head)
    losses = [float(loss) for loss in re.findall(r"loss ([\d.]+)", train("faces", *arguments))]
    assert losses[-1] < losses[0]
    first = head.read_bytes()
    assert "loss" not in train("faces", *arguments)
    assert head.read_bytes() == first
    glance = tmp_path / "glance.onnx"
    train("glance", tiny_duts, tmp_path, tmp_path, "--work", tmp_path, "--output", glance)
    heads = {"faces": first, "glance": glance.read_bytes()}
    monkeypatch.setattr(
        "popout.networks.faces.shipped_network",
        lambda name, cpu: Network(heads.get(name) or shipped_graph(name), cpu),
    )
    assert find_faces(np.zeros((50, 90, 3), np.uint8), Hardware()).shape[1] == 5
    assert head_answer("glance", np.zeros((64, 96, 3), np.uint8), Hardware()).shape == (9, 4, 6)


def test_tokens_of_other_examples_are_not_taken_from_the_cache(train, tiny_duts, tmp_path):
    from training.dinov2_cache import cached_tokens

    np.save(tmp_path / "tokens.npy", np.zeros((3, 1, 1), np.int8))
    (tmp_path / "tokens.done").write_text("3")
    pairs = duts.split(tiny_duts)[0]
    assert len(cached_tokens(pairs[:3], tmp_path / "tokens.npy")) == 3
    with pytest.raises(SystemExit, match="other examples"):
        cached_tokens(pairs[:2], tmp_path / "tokens.npy")


def test_validation_prints_an_entry_for_the_manifest(train, tiny_duts):
    name = "detectors/hdct.npz"
    entry = tomllib.loads(train("validate", tiny_duts, "--files", name))[name]
    assert entry["sha256"] == manifest()[name]["sha256"]
    assert float(re.search(r"max F ([\d.]+) on 1 held-out", entry["validation"])[1]) > 0.9


def test_every_script_is_run():
    scripts = {
        ".".join(path.relative_to(TRAINING).with_suffix("").parts).removesuffix(".__main__")
        for path in TRAINING.rglob("*.py")
        if '__name__ == "__main__"' in path.read_text("utf-8")
    }
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert {name for name in scripts if not re.search(rf'\(\s*"{name}"[,)]', tests)} == set()
