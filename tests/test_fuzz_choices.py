"""However a subject is chosen, in a photo or a clip, the result is valid or a one-line error."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, event, given, settings
from hypothesis import strategies as st
from PIL import Image

import popout
from popout.io.clips import is_clip
from tests.films import animation, frames_of, rolling, video
from tests.test_fuzz_options import ANYTHING, TEXT

# Each case that points at a new photo takes a second.
few = settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])

FRAMES, MASKS = rolling(3, (48, 32), 3)
PHOTO, MASK = FRAMES[0], MASKS[0]
CUT_OUT = np.dstack([PHOTO, MASK * np.uint8(255)])
STROKES = np.zeros((32, 48, 4), np.uint8)
STROKES[:9, :9], STROKES[14:18, :, 3] = 255, 255


def mostly(usual, odd):
    """So that cases with several options still get past the checks."""
    return st.integers(0, 9).flatmap(lambda draw: odd if draw == 7 else usual)


def among(text):
    return st.sampled_from(text.split())


def joined(*parts):
    return st.tuples(*parts).map(",".join)


FAR = among("-1 -0.0 48 1e9 -1e308 1e308% 101% nan 1e-320")
LOW, HIGH = among("0 0% 1 0.5 10% 20"), among("100% 99.9% 21 30 70%")
POINT = mostly(joined(LOW | HIGH, LOW | HIGH), joined(FAR | LOW, FAR | HIGH) | TEXT)
BOX = mostly(joined(LOW, LOW, HIGH, HIGH), joined(*[FAR | LOW | HIGH] * 4) | TEXT)
POINTS = mostly(st.lists(POINT, min_size=1, max_size=2), ANYTHING | st.lists(ANYTHING, max_size=2))


@st.composite
def odd_pictures(draw):
    shape = draw(st.sampled_from([(32, 48), (2, 3), (1, 1), (64, 96), (48, 32), (0, 0), (5,)]))
    shape += draw(st.sampled_from([(), (), (1,), (2,), (3,), (4,), (4,), (5,)]))
    levels = draw(st.sampled_from([[0], [1], [255], [0, 1], [0, 255], [0, 1, 2], range(256)]))
    kind = draw(st.sampled_from([np.uint8, np.uint8, bool, np.uint16, np.int64, np.float32]))
    return np.random.default_rng(0).choice(levels, shape).astype(kind)


PICTURES = st.sampled_from([MASK, ~MASK, CUT_OUT, STROKES]) | odd_pictures()
ODD_SOURCES = PICTURES | st.sampled_from([None, 5, b"", b"GIF89a", "", "nowhere.png", [], [[1]]])
STEPS = st.one_of(
    st.tuples(st.just(name), st.fixed_dictionaries({}, optional=arguments))
    for name, arguments in {
        "select": {"at": POINTS, "box": mostly(BOX, ANYTHING)},
        "edit": {"add": POINTS, "remove": POINTS},
        "keep": {},
    }.items()
) | st.tuples(st.just("paint"), st.fixed_dictionaries({"strokes": ODD_SOURCES}))


@contextmanager
def refused_or_valid():
    try:
        yield
    except (popout.SettingError, popout.InputError) as error:
        event("refused")
        assert "\n" not in str(error)
    else:
        event("accepted")


def assert_valid(subject):
    width, height = subject.photo.size
    for picture in (subject.map, subject.alpha()):
        assert picture.shape == (height, width)
        assert 0 <= picture.min() <= picture.max() <= 1
    assert 0 <= subject.confidence <= 1
    assert subject.found == bool(subject.objects) == bool(subject.split())
    box = subject.crop_box(tight=True)
    assert 0 <= box.left < box.right <= width and 0 <= box.top < box.bottom <= height
    if subject.found:
        assert subject.cutout("white", canvas=(9, 7), shadow=True).size == (9, 7)


@pytest.fixture(scope="module")
def subjects(sam_weights):
    """Shared, so that each photo is analysed only once."""
    photos = [PHOTO, CUT_OUT, PHOTO[:1, :1], PHOTO[16:17], np.zeros_like(CUT_OUT)]
    return [popout.detect(photo, threads=1) for photo in photos]


@few
@given(st.sampled_from([0, 0, 1, 1, 2, 3, 4]), st.lists(STEPS, min_size=1, max_size=3))
def test_any_chain_of_fixes(subjects, which, steps):
    subject = subjects[which]
    for name, arguments in steps:
        with refused_or_valid():
            subject = getattr(subject, name)(**arguments)
    assert_valid(subject)


@settings(max_examples=60)
@given(
    st.sampled_from([PHOTO, CUT_OUT, PHOTO[:2, :3]]),
    ODD_SOURCES,
    st.fixed_dictionaries(
        {},
        optional={
            "classes": among("1 2 255 255,255,255") | ANYTHING,
            "mask_orientation": mostly(among("upright stored"), ANYTHING),
        },
    ),
)
def test_any_mask(photo, mask, options):
    subject = None
    with refused_or_valid():
        subject = popout.from_mask(photo, mask, threads=1, **options)
    if subject:
        assert_valid(subject)


@few
@given(
    mostly(
        st.lists(
            mostly(
                st.sampled_from([*FRAMES, CUT_OUT, 0 * PHOTO, PHOTO[:1], PHOTO[:9, :5]]), PICTURES
            ),
            max_size=4,
        ),
        ODD_SOURCES,
    ),
    among("fast ft"),
    st.just({})
    | st.fixed_dictionaries({"mask": ODD_SOURCES})
    | st.fixed_dictionaries({}, optional={"at": POINTS, "box": BOX}),
)
def test_any_frames_to_track(sam_weights, frames, method, choice):
    subjects = []
    with refused_or_valid():
        subjects += popout.track(frames, method, threads=1, **choice)
    for subject in subjects:
        assert_valid(subject)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("choices")
    turn = Image.Exif()
    turn[0x0112] = 6
    Image.fromarray(np.rot90(PHOTO)).save(folder / "turned.jpg", exif=turn)
    pictures = {"photo": PHOTO, "cut": CUT_OUT, "dot": PHOTO[:1, :1], "strokes": STROKES}
    for name, picture in (pictures | {"mask": MASK, "empty": MASK & False}).items():
        Image.fromarray(picture).save(folder / f"{name}.png")
    (folder / "roll.gif").write_bytes(animation([*FRAMES, 0 * PHOTO], duration=40))
    (folder / "clear.png").write_bytes(animation([CUT_OUT, 0 * CUT_OUT, CUT_OUT[::-1]], "PNG"))
    video(folder / "film.mp4", FRAMES, sounds=["aac"])
    return folder


CLIPS = ("roll.gif", "clear.png", "film.mp4")
FLAG = st.none()
SIZE, MARGIN = among("1x1 9x7 3x200 64x64"), among("0 3 5% 300%")
DRAWN = mostly(
    among("mask.png empty.png strokes.png cut.png"), among("dot.png roll.gif film.mp4 .")
)
SHARED = {"at": POINT, "box": BOX, "add": POINT, "remove": POINT, "masks": DRAWN, "strokes": DRAWN}
SHARED |= {"keep": among("largest 2"), "method": among("ft center"), "quality": among("1 100")}
SHARED |= {"class": among("1 255 cat"), "mask-orientation": among("upright stored")}
OWN = {
    "detect": {"mask": FLAG, "alpha": FLAG, "overlay": FLAG, "coco": st.just("found.json")},
    "cutout": {"trim": FLAG, "shadow": FLAG, "split": FLAG, "canvas": SIZE, "margin": MARGIN}
    | {"background": among("white blur photo.png roll.gif film.mp4")},
    "crop": {"aspect": among("1:1 9:16 50:1"), "size": SIZE, "window": BOX, "margin": MARGIN}
    | {"tight": FLAG, "head": FLAG, "pad": among("blur red"), "no-favour-top": FLAG},
}


@st.composite
def command_lines(draw):
    def some(options, least):
        names = st.lists(st.sampled_from([*options]), min_size=least, max_size=2, unique=True)
        values = {name: draw(options[name]) for name in draw(names)}
        # No shell can pass a null character, or half of a surrogate pair.
        words = [
            f"--{name}" + ("" if text is None else f"={text}") for name, text in values.items()
        ]
        return [word.replace("\0", "").replace("\ud800", "") for word in words]

    command = draw(st.sampled_from([*OWN]))
    source = draw(among("photo.png turned.jpg cut.png dot.png roll.gif clear.png film.mp4"))
    formats = "png webp gif mp4 webm mov mkv" if source in CLIPS else "png webp gif jpeg"
    format = draw(mostly(among(formats), among("avif jpeg mp4")))
    own = some(OWN[command], command == "crop")
    return [command, source, f"--format={format}", *own, *some(SHARED, 0)]


@few
@given(command_lines())
def test_any_command_line(files, sam_weights, popout_command, monkeypatch, tmp_path_factory, line):
    monkeypatch.chdir(files)
    Path("found.json").unlink(missing_ok=True)
    out = tmp_path_factory.mktemp("out")
    status, printed, errors = popout_command(*line, "--json", "-j", "1", "-o", f"{out}/")
    event(f"status {status}")
    written = [*out.glob("[!.]*")]
    if status:
        assert errors.startswith("popout: ") and errors.count("\n") == 1
        assert not re.search(r"(rror|Exception|Iteration|Warning)\(", errors)  # A Python exception.
        assert not written
        return
    (record,) = json.loads(printed)
    assert written
    for path in written:
        if "times" in record and is_clip(path):
            assert 1 <= len(frames_of(path)) <= record["frames"]
        else:
            with Image.open(path) as picture:
                picture.load()
