"""Reading, checking and writing model files. docs/model-format.md describes them."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from popout.errors import ModelError
from popout.learning.cues import CUES
from popout.learning.descriptors import DESCRIPTORS, DINOV2_GAINS
from popout.learning.layout import DETAIL_RANGE, LARGEST_SIDE, SMALLEST_SIDE
from popout.learning.sample import FOLDS
from popout.learning.validation import THRESHOLDS
from popout.learning.views import VIEWS, view_count
from popout.storage.writing import write_named_file

VERSION = 2
KEY = "popout"
RELEASED_GRAPHS = {"84f969db36ea055932ea91b83642bf067f9009240b7f99afab1fccf0e835b4f1"}
"""SHA-256 of each `compact` backbone ever shipped. Any other ONNX graph might loop, fill the memory
or read other files."""

Arrays = dict[str, NDArray[Any]]


def _number(kind: type[float], low: float, high: float = 2**53) -> Callable[[Any], bool]:
    return lambda value: type(value) is kind and low <= value <= high


def _is_score(entry: Any) -> bool:  # noqa: ANN401
    match entry:
        case [str(), float(dice)]:
            return 0 <= dice <= 1
    return False


FACTS: dict[str, Callable[[Any], bool]] = {
    "descriptor": lambda value: isinstance(value, str) and value in DESCRIPTORS,
    "examples": _number(int, 1),
    "examples_with_subject": _number(int, 1),
    "validated": _number(int, 0),
    "scores": lambda value: isinstance(value, list) and all(map(_is_score, value)),
    "cells": _number(int, *DETAIL_RANGE),
    "views": _number(int, 1, len(VIEWS)),
    "side": _number(int, SMALLEST_SIDE, LARGEST_SIDE),
    "faint_peak": _number(float, 1e-6, 1),
}
# A word is a length that must be the same wherever it appears.
_ARRAYS: dict[str, tuple[str | int, ...]] = {
    "matcher.projection": ("float32", "length", "components"),
    "matcher.prototypes": ("float32", "prototypes", "components"),
    "matcher.masks": ("float32", "prototypes", "mask"),
    "classifier.hidden_weights": ("float32", CUES, "hidden"),
    "classifier.hidden_biases": ("float32", "hidden"),
    "classifier.output_weights": ("float32", "hidden"),
    "classifier.output_bias": ("float32", 1),
    "windows.inputs": ("float16", "windows", "length"),
    "windows.targets": ("float16", "windows", "mask"),
    "windows.weights": ("float32", "windows"),
    "windows.folds": ("uint8", "windows"),
    "pixels.inputs": ("float16", "pixels", CUES),
    "pixels.targets": ("float16", "pixels", 1),
    "pixels.weights": ("float32", "pixels"),
    "pixels.folds": ("uint8", "pixels"),
    "validation.dice_sums": ("float32", 2, len(THRESHOLDS)),
}
_ASSETS: dict[str, dict[str, tuple[str | int, ...]]] = {
    "dinov2": {
        "assets.weights_sha256": ("uint8", 32),
        "assets.gains": ("float32", len(DINOV2_GAINS)),
        "assets.centring": ("float32", 1),
    },
    "compact": {"assets.graph": ("uint8", "graph")},
    "gist": {"assets.levels": ("float32", 4, "bins"), "assets.evidence": ("float32", 4, "bins")},
}
_LONGEST_DESCRIPTOR = 4096
# Detection needs far more memory for each of these than the file does.
_LONGEST = {
    "hidden": 256,
    "length": _LONGEST_DESCRIPTOR,
    "components": _LONGEST_DESCRIPTOR,
    "prototypes": 8192,
}
# Far above what learning gives, and low enough that no product overflows float32.
_LARGEST_VALUE, _LARGEST_PROJECTION = 1e9, 1e7
_CUES_IN_VERSION_1, _CELLS_IN_VERSION_1 = 25, 1800
_STORED_TYPES = {"F16", "F32", "U8"}


def _checksum(facts: Mapping[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def write(path: Path, facts: Mapping[str, Any], groups: Mapping[str, Arrays]) -> None:
    arrays = {
        f"{group}.{name}": np.ascontiguousarray(array)
        for group, members in groups.items()
        for name, array in members.items()
    }
    header = {"version": VERSION, "sha256": _checksum(facts, arrays), "facts": facts}
    write_named_file(path, safetensors.numpy.save(arrays, {KEY: json.dumps(header)}))


def read(path: Path) -> tuple[dict[str, Any], dict[str, Arrays]]:
    """The facts, and the arrays by group."""
    try:
        facts, arrays = _checked(path)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ModelError(f"{path}: not a popout model, or a damaged one") from error
    groups: dict[str, Arrays] = {}
    for name, array in arrays.items():
        group, member = name.split(".")
        groups.setdefault(group, {})[member] = array
    return facts, groups


def _checked(path: Path) -> tuple[dict[str, Any], Arrays]:
    path.open("rb").close()  # safetensors does not tell why a file cannot be opened.
    with safe_open(path, "np") as file:
        header = json.loads(file.metadata()[KEY])
        if header["version"] > VERSION:
            raise ModelError(
                f"{path}: made by a newer popout (format {header['version']}, while this release "
                f"reads {VERSION}); upgrade popout to use it"
            )
        names = file.keys()
        if not {file.get_slice(name).get_dtype() for name in names} <= _STORED_TYPES:
            raise ValueError("an array has a type that NumPy may lack")
        arrays = {name: file.get_tensor(name) for name in names}
    facts = header["facts"]
    if header["version"] not in (1, VERSION) or header["sha256"] != _checksum(facts, arrays):
        raise ModelError(f"{path}: damaged: its contents do not match their checksum")
    if header["version"] == 1:
        facts, arrays = _from_version_1(facts, arrays)
    faults = [name for name, valid in FACTS.items() if not valid(facts[name])]
    for name in faults or _faulty_arrays(facts["descriptor"], arrays):
        raise ModelError(f"{path}: damaged: {name!r} is not valid")
    graph = arrays.get("assets.graph")
    if graph is not None and hashlib.sha256(graph.tobytes()).hexdigest() not in RELEASED_GRAPHS:
        raise ModelError(f"{path}: its backbone is unknown; if a newer popout made it, upgrade")
    return {name: facts[name] for name in FACTS}, arrays


def _from_version_1(facts: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """The same model in today's terms, so that it gives the same maps and can be extended."""
    scales, prototypes = arrays.pop("matcher.scales"), arrays["matcher.prototypes"]
    if scales.shape != prototypes.shape[1:] or scales.size > _LONGEST_DESCRIPTOR:
        raise ValueError("the scales are not those of the prototypes")
    added = (0, CUES - _CUES_IN_VERSION_1)
    with np.errstate(all="ignore"):  # The checks that follow find what is not finite.
        arrays |= {
            "matcher.projection": np.diag(scales),
            "matcher.prototypes": prototypes * scales,
            "classifier.hidden_weights": np.pad(
                arrays["classifier.hidden_weights"], (added, (0, 0))
            ),
            "pixels.inputs": np.pad(arrays["pixels.inputs"], ((0, 0), added)),
        }
    if facts["descriptor"] == "dinov2":
        used = [part in ("layer 9", "layer 12") for part in DINOV2_GAINS]
        arrays["assets.gains"] = np.array(used, np.float32)
        arrays["assets.centring"] = np.array([0.6], np.float32)
    views = view_count(facts["cells"], _CELLS_IN_VERSION_1) if FACTS["cells"](facts["cells"]) else 1
    return facts | {"views": views}, arrays


def _faulty_arrays(descriptor: str, arrays: Arrays) -> list[str]:
    expected = _ARRAYS | _ASSETS[descriptor]
    lengths: dict[str, int] = {"mask": DESCRIPTORS[descriptor].mask_side ** 2}

    def is_valid(name: str) -> bool:
        array, (dtype, *axes) = arrays[name], expected[name]
        shape = tuple(
            lengths.setdefault(axis, length) if isinstance(axis, str) else axis
            for axis, length in zip(axes, array.shape, strict=True)
        )
        if array.dtype != dtype or array.shape != shape or not array.size:
            return False
        bounded = all(lengths[axis] <= _LONGEST[axis] for axis in axes if axis in _LONGEST)
        return bounded and _has_valid_values(name, array)

    strays = sorted(arrays.keys() ^ expected.keys())
    return strays or [name for name in expected if not is_valid(name)]


def _has_valid_values(name: str, array: NDArray[Any]) -> bool:
    low, high = float(array.min()), float(array.max())
    if name.endswith(".folds"):
        return high < FOLDS
    if name in ("assets.gains", "assets.centring"):
        return low >= 0 and high <= 1
    largest = _LARGEST_PROJECTION if name == "matcher.projection" else _LARGEST_VALUE
    return (0 if name.endswith(".weights") else -largest) < low and high < largest
