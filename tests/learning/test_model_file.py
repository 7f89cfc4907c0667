import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import popout
from popout import ModelError
from popout.learning import Model, learn, model_file
from popout.outputs.confidence import DOUBTFUL_BELOW

# Learned from `example` 0 to 3, with few prototypes. They stand for old files: never remake them.
VERSION_1 = Path(__file__).with_name("version-1")
SMALL = VERSION_1 / "gist.popout"


@pytest.mark.parametrize("descriptor", ["gist", "dinov2"])
def test_a_version_1_file_gives_the_map_that_it_always_gave(descriptor, example, request):
    if descriptor == "dinov2":
        request.getfixturevalue("dinov2_weights")
    photo, _ = example(100)
    saliency = popout.detect(photo, model=VERSION_1 / f"{descriptor}.popout", refine=False).map
    expected = np.load(VERSION_1 / f"{descriptor}-map.npy")
    assert np.abs(saliency[::2, ::2] - expected).mean() < 0.005


def test_a_version_1_file_has_what_confidence_needs(example):
    photo, _ = example(100)
    assert popout.detect(photo, model=SMALL).confidence > DOUBTFUL_BELOW
    assert popout.detect(photo[..., [2, 0, 1]], model=SMALL).confidence < DOUBTFUL_BELOW


@pytest.mark.parametrize("descriptor", ["gist", "dinov2"])
def test_a_version_1_file_can_be_extended(descriptor, example, dice, request, tmp_path):
    if descriptor == "dinov2":
        request.getfixturevalue("dinov2_weights")
    learn(*example(5), add=VERSION_1 / f"{descriptor}.popout").save(tmp_path / "extended.popout")
    extended, (photo, mask) = Model.load(tmp_path / "extended.popout"), example(100)
    assert (extended.examples, extended.views) == (5, 3)
    assert min(extended.dice, dice(popout.detect(photo, model=extended).mask(), mask)) > 0.7


def test_saving_loses_nothing(tmp_path):
    Model.load(SMALL).save(tmp_path / "copy.popout")
    (facts, groups), (copied_facts, copied) = map(
        model_file.read, (SMALL, tmp_path / "copy.popout")
    )
    assert facts == copied_facts
    np.testing.assert_equal(copied, groups)


def test_a_file_is_read_once_until_it_changes(tmp_path):
    path = tmp_path / "model.popout"
    Model.load(SMALL).save(path)
    first = popout.Pipeline(model=path).detector.model
    assert popout.Pipeline(model=str(path)).detector.model is first
    replace(first, examples=5).save(path)
    assert popout.Pipeline(model=path).detector.model.examples == 5


@given(st.floats(0, 1, exclude_max=True), st.booleans(), st.integers(1, 255))
def test_damage_is_refused_or_harmless(tmp_path_factory, place, truncate, bits):
    content = bytearray(SMALL.read_bytes())
    index = int(place**4 * len(content))  # Mostly in the header.
    content[index] ^= bits
    path = tmp_path_factory.mktemp("damaged") / "model.popout"
    path.write_bytes(content[:index] if truncate else content)
    try:
        np.testing.assert_equal(model_file.read(path), model_file.read(SMALL))
    except ModelError as error:
        assert str(path) in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    "content",
    [b"", b"some notes", pickle.dumps({"a": 1}), safetensors.numpy.save({"weight": np.ones(3)})],
)
def test_foreign_files(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(ModelError, match="not a popout model"):
        Model.load(tmp_path / "other")


def test_missing_file_folder_and_newer_version(tmp_path):
    with pytest.raises(ModelError, match="No such file"):
        Model.load(tmp_path / "absent")
    with pytest.raises(ModelError, match="Is a directory"):
        Model.load(tmp_path)
    header = {"popout": json.dumps({"version": model_file.VERSION + 1})}
    safetensors.numpy.save_file({"new": np.ones(3)}, tmp_path / "newer", header)
    with pytest.raises(ModelError, match="newer popout"):
        Model.load(tmp_path / "newer")


def test_contents_that_do_not_fit_together(tmp_path):
    model = Model.load(SMALL)
    for name, faulty in {
        "examples": replace(model, examples=0),
        "matcher.masks": replace(
            model, matcher=replace(model.matcher, masks=model.matcher.masks[1:])
        ),
        "dice_sums": replace(model, dice_sums=model.dice_sums * np.float32("nan")),
    }.items():
        faulty.save(tmp_path / name)
        with pytest.raises(ModelError, match=f"{name}' is not valid"):
            Model.load(tmp_path / name)


def test_gains_that_could_overflow_are_refused(tmp_path):
    model = Model.load(VERSION_1 / "dinov2.popout")
    replace(model, assets={**model.assets, "gains": model.assets["gains"] * 1e8}).save(
        tmp_path / "m"
    )
    with pytest.raises(ModelError, match="gains' is not valid"):
        Model.load(tmp_path / "m")


def test_a_descriptor_that_this_release_cannot_run(model):
    other_weights = {"weights_sha256": np.zeros(32, np.uint8)}
    with pytest.raises(ModelError, match="other DINOv2 weights"):
        popout.Pipeline(model=replace(model, descriptor="dinov2", assets=other_weights))
    with pytest.raises(ModelError, match="does not run"):
        popout.Pipeline(model=replace(model, assets={"graph": model.assets["graph"][:100]}))
