"""Whatever is given for an option, it is refused with one line or gives a valid result."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import event, example, given, settings
from hypothesis import strategies as st

from popout import Pipeline, SettingError
from popout.detectors import detector_class, method_names
from popout.io.output_formats import FORMATS, format_named
from popout.outputs.geometry import pixel_size
from popout.parameters import PRESETS
from popout.refinement import refiner_class
from popout.tasks.pipeline_config import parsed_settings
from tests.subjects import with_map

# Among them an Arabic-Indic three, a superscript two, a lone surrogate and more digits than `int`
# takes.
PIECES = [
    *"019.-+_e:xX/%=,()#~",
    *["16", "255", "1000000", "999999999", "e308", "e-320", "nan", "inf", "px"],
    *["all", "largest", "blur", "red", "rgb(", "rgba(", "hsl(", "hsv(", "#fff", "png"],
    *[" ", "\n", "\0", "\u0663", "\u00b2", "\ud800", "9" * 400, "9" * 5000],
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join) | st.text(max_size=8)
NUMBER = st.integers() | st.floats() | st.sampled_from([10**400, True, None])
NUMERAL = st.sampled_from(["0", "1", "3", "16", "360", "0.5", "1000000", "\u0663", "9" * 400])
ANYTHING = TEXT | NUMBER | st.lists(NUMBER | TEXT, max_size=4).map(tuple)
many = settings(max_examples=150)


def written_like(*patterns):
    numerals = st.tuples(NUMERAL, NUMERAL, NUMERAL)
    return st.builds(lambda form, parts: form.format(*parts), st.sampled_from(patterns), numerals)


@contextmanager
def refused_or_valid():
    try:
        yield
    except SettingError as error:
        event("refused")
        assert "\n" not in str(error)
    else:
        event("accepted")


@pytest.fixture(scope="module")
def subject():
    inside = np.hypot(*np.mgrid[-12:12, -16:16]) < 7
    photo = np.where(inside[..., None], (200, 50, 40), (70, 125, 80)).astype(np.uint8)
    return with_map(photo, inside.astype(np.float32))


@many
@given(ANYTHING | written_like("{}:{}", "{}"), st.just(0) | ANYTHING | written_like("{}%", "{}px"))
@example((10**400, 1), 0)
@example((), 0)
def test_any_aspect_and_margin(subject, aspect, margin):
    for tight in (False, True):
        with refused_or_valid():
            box = subject.crop_box(aspect, tight=tight, margin=margin)
            assert 0 <= box.left < box.right <= 32
            assert 0 <= box.top < box.bottom <= 24


@many
@given(ANYTHING | written_like("{}x{}"))
@example("250000000x1")
@example(5)
def test_any_size(size):
    with refused_or_valid():
        width, height = pixel_size(size)
        assert 1 <= width * height <= 250e6
        assert max(width, height) <= 1e6


@many
@given(TEXT | NUMBER)
def test_any_keep(subject, keep):
    with refused_or_valid():
        assert len(subject.keep(keep).objects) == 1


@many
@given(
    TEXT
    | st.lists(NUMBER, max_size=5).map(tuple)
    | written_like("rgb({},{},{})", "rgb({}%,{}%,{}%)", "hsl({},{}%,{}%)", "hsv({},{}%,{}%)")
)
@example("x" * 300)
@example(f"hsl(0,{'9' * 400}%,1%)")
def test_any_background(subject, tmp_path_factory, background):
    with refused_or_valid(), pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.getbasetemp())
        assert subject.cutout(background).size == (32, 24)


@given(TEXT)
def test_any_format(name):
    with refused_or_valid():
        assert format_named(name) in FORMATS


OWNERS = [*map(detector_class, method_names()), *map(refiner_class, PRESETS)]


@many
@given(st.sampled_from([(o, name) for o in OWNERS for name in o.rules()]), ANYTHING | NUMERAL)
@example((detector_class("center"), "spread"), 10**400)
def test_any_value_of_a_parameter(parameter, value):
    owner, name = parameter
    rule = owner.rules()[name]
    with refused_or_valid():
        taken = getattr(owner.configured("default", {name: value}), name)
        assert type(taken) is type(getattr(owner, name))
        assert isinstance(taken, str) or rule.low <= taken <= rule.high


@many
@given(st.lists(TEXT | st.builds("{}={}".format, TEXT | st.just("spread"), TEXT), max_size=2))
def test_any_settings(settings):
    with refused_or_valid():
        assert Pipeline("center", **dict(parsed_settings(settings))).detector.spread > 0


def ends(owner):
    """Each parameter at its default or at an end of its range."""

    def values(name, rule):
        default = getattr(owner, name)
        if isinstance(default, bool | str):
            return [False, True] if isinstance(default, bool) else rule.choices or [default]
        return [default, type(default)(rule.low), type(default)(rule.high)]

    rules = owner.rules().items()
    return st.fixed_dictionaries(
        {name: st.sampled_from(values(name, rule)) for name, rule in rules}
    )


@pytest.mark.parametrize("method", [name for name in method_names() if name != "best"])
@settings(max_examples=3)
@given(st.data())
def test_parameters_at_the_ends_of_their_ranges(method, data):
    preset = data.draw(st.sampled_from(PRESETS))
    values = data.draw(ends(detector_class(method))) | data.draw(ends(refiner_class(preset)))
    shape = data.draw(st.sampled_from([(30, 40), (1, 1), (4, 1), (2, 300)]))
    photo = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    saliency = Pipeline(method, preset=preset, refine=True, **values)(photo).map
    assert 0 <= saliency.min() <= saliency.max() <= 1
