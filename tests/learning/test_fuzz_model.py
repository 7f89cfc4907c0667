"""Whatever a model file holds, it is refused with one line or gives a valid map."""

import hashlib
import json
import struct
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import popout
from popout import ModelError
from popout.learning import Model, model_file
from popout.networks.shipped import shipped_graph

SMALL = Path(__file__).with_name("version-1") / "gist.popout"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
FACTS = {
    "cells": st.integers(3, 129),
    "views": st.integers(0, 4),
    "side": st.integers(63, 300),
    "faint_peak": st.sampled_from([0.0, 1e-6, 1.0]),
    "descriptor": st.sampled_from(["gist", "compact", "dinov2"]),
}
LEVELS = [0, -1, 1e-38, 255, 6e4, -6e4, 9e8, -9e8, 1e20, 3e38, -3e38, np.inf, np.nan]
TYPES = ["BF16", "BOOL", "C64", "F16", "F4", "F64", "F8_E4M3", "F8_E8M0", "I16", "I32", "U8"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "model.popout"


@pytest.fixture(scope="module")
def compact(model, path):
    model.save(path.with_stem("compact"))
    return path.with_stem("compact")


@pytest.fixture(scope="module")
def check(path, example):
    def check():
        try:
            subject = popout.detect(example(7)[0], model=path, refine=False)
        except ModelError as error:
            event("refused")
            assert "\n" not in str(error)
        else:
            event("ran")
            assert 0 <= subject.map.min() <= subject.map.max() <= 1

    return check


def with_values(array, level, stride):
    with np.errstate(all="ignore"):
        array.reshape(-1)[::stride] = np.array(level).astype(array.dtype)
    return array


@settings(max_examples=100)
@given(st.data())
def test_any_container(path, check, data):
    content = SMALL.read_bytes()
    end = 8 + struct.unpack("<Q", content[:8])[0]
    table = json.loads(content[8:end])
    header = json.loads(table["__metadata__"]["popout"])
    entry = data.draw(st.sampled_from([header, *table.values()]))
    sizes = st.lists(st.sampled_from([0, 1, 2, 2**31, 2**63]), max_size=3)
    entry[data.draw(st.sampled_from(sorted(entry)))] = data.draw(
        st.sampled_from(TYPES) | sizes | JSON
    )
    if entry is header:
        table["__metadata__"]["popout"] = json.dumps(header)
    text = json.dumps(table).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + content[end:])
    check()


@given(st.data())
def test_any_facts_with_a_true_checksum(path, check, data):
    facts, groups = model_file.read(SMALL)
    for name in data.draw(st.sets(st.sampled_from(sorted(facts)), min_size=1, max_size=2)):
        facts[name] = data.draw(FACTS[name] if name in FACTS and data.draw(st.booleans()) else JSON)
    model_file.write(path, facts, groups)
    check()


@given(st.data())
def test_any_arrays_with_a_true_checksum(path, check, compact, data):
    facts, groups = model_file.read(data.draw(st.sampled_from([SMALL, SMALL, compact])))
    names = sorted((group, name) for group in groups for name in groups[group])
    for group, name in data.draw(st.sets(st.sampled_from(names), min_size=1, max_size=3)):
        array = groups[group][name].copy()
        if data.draw(st.integers(0, 4)) < 4:
            level, stride = data.draw(st.tuples(st.sampled_from(LEVELS), st.integers(1, 7)))
            groups[group][name] = with_values(array, level, stride)
        else:
            others = [array[:0], array[1:], array.T, array[None], array.astype(float)]
            groups[group][name] = others[data.draw(st.integers(0, 4))]
    model_file.write(path, facts, groups)
    check()


@given(st.data())
def test_any_arrays_of_version_1(path, check, data):
    with safe_open(SMALL, "np") as file:
        header = json.loads(file.metadata()["popout"])
    arrays = load_file(SMALL)
    name = data.draw(st.sampled_from(["matcher.scales", "matcher.prototypes", "pixels.inputs"]))
    array, level = arrays[name], data.draw(st.sampled_from(LEVELS))
    others = [with_values(array.copy(), level, 3), array[1:], array[None], array[:0]]
    arrays[name] = others[data.draw(st.integers(0, 3))]
    header["sha256"] = model_file._checksum(header["facts"], arrays)
    save_file(arrays, path, {"popout": json.dumps(header)})
    check()


def test_the_shipped_backbone_is_the_one_that_stored_models_were_learned_with():
    # A `dinov2` model holds no copy of it, so a second backbone needs a new version of the format.
    assert {hashlib.sha256(shipped_graph("compact")).hexdigest()} == model_file.RELEASED_GRAPHS


def test_a_graph_that_reads_another_file_is_never_run(path, compact, monkeypatch):
    monkeypatch.chdir(path.parent)
    facts, groups = model_file.read(compact)
    network = onnx.load_from_string(groups["assets"]["graph"].tobytes())
    tensor = network.graph.initializer[0]
    Path("private").write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, "private")
    tensor.ClearField("raw_data")
    groups["assets"]["graph"] = np.frombuffer(network.SerializeToString(), np.uint8)
    model_file.write(path, facts, groups)
    with pytest.raises(ModelError, match="backbone is unknown"):
        popout.Pipeline(model=path)


def test_a_layer_that_would_take_gigabytes_is_refused(path):
    facts, groups = model_file.read(SMALL)
    for name in ("hidden_weights", "hidden_biases", "output_weights"):
        groups["classifier"][name] = groups["classifier"][name].repeat(4000, axis=-1)
    model_file.write(path, facts, groups)
    with pytest.raises(ModelError, match="hidden_weights' is not valid"):
        Model.load(path)
