import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.errors import SettingError
from popout.parameters import Parameterised, parameter, unknown


@dataclass(frozen=True)
class Example(Parameterised):
    paper: ClassVar = {"layers": 5, "share": 0.6}

    layers: int = parameter(2, "how many", low=1, high=9)
    share: float = parameter(0.5, "how much", low=0, high=1)
    smooth: bool = parameter(True, "whether")
    kind: str = parameter("box", "which", choices=("box", "disc"))
    file: str = parameter("", "where")


def test_values_override_the_preset_which_overrides_the_defaults():
    assert Example.configured("default", {}) == Example()
    assert Example.configured("paper", {}) == Example(layers=5, share=0.6)
    assert Example.configured("paper", {"layers": 3}) == Example(layers=3, share=0.6)


def test_parameters_of_other_classes_are_passed_over():
    assert Example.configured("default", {"other": 1}) == Example()


@pytest.mark.parametrize(
    ("name", "given_value", "expected"),
    [
        ("layers", "9", 9),
        ("layers", np.int64(1), 1),
        ("share", "1e-1", 0.1),
        ("share", 1, 1.0),
        ("share", np.float32(0.25), 0.25),
        ("smooth", "No", False),
        ("smooth", "ON", True),
        ("smooth", 0, False),
        ("smooth", np.False_, False),
        ("kind", "disc", "disc"),
        ("file", Path("a.popout"), "a.popout"),
    ],
)
def test_values_take_the_type_of_the_default(name, given_value, expected):
    value = getattr(Example.configured("default", {name: given_value}), name)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("layers", value) for value in (0, 10, 2.5, "2.5", "", True, None)],
        *[("share", value) for value in (-0.1, "1.01", "nan", float("inf"), "half", False)],
        *[("smooth", value) for value in ("maybe", 2)],
        ("kind", "disk"),
    ],
)
def test_bad_values_get_one_line_that_names_the_parameter(name, value):
    with pytest.raises(SettingError, match=name) as error:
        Example.configured("default", {name: value})
    assert "\n" not in str(error.value)


@given(st.floats(0, 1))
def test_numbers_survive_being_written_as_text(share):
    assert Example.configured("default", {"share": str(share)}).share == share


def test_unknown_preset():
    with pytest.raises(SettingError, match="did you mean 'paper'"):
        Example.configured("papers", {})


def test_no_guess_is_offered_for_a_distant_name():
    assert str(unknown("method", "xyz", ["ft", "best"])) == "unknown method 'xyz'; known: best, ft"


def test_rules_describe_each_parameter_in_order():
    rules = Example.rules()
    assert list(rules) == ["layers", "share", "smooth", "kind", "file"]
    layers = rules["layers"]
    assert (layers.meaning, layers.low, layers.high) == ("how many", 1, 9)


def test_settings_cannot_change():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Example().layers = 3
