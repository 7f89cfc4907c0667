"""`select` and `edit`."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import popout
from popout.networks.sam import Sam
from popout.outputs.segmentation import Segmentation
from tests.pointing.conftest import BALL, BLOCK, iou


@pytest.fixture
def calls(monkeypatch):
    """The names of SAM's methods, as they are called."""
    made = []
    for name in ("embedding", "masks", "tuned_mask"):

        def noted(*arguments, name=name, real=getattr(Sam, name)):  # noqa: B008
            made.append(name)
            return real(*arguments)

        monkeypatch.setattr(Sam, name, noted)
    return made


def test_a_click_or_a_box_takes_only_that_object(both, toys):
    _, ball, block = toys
    assert iou(both.mask(), ball | block) > 0.9
    for chosen in (both.select(at=[BALL]), both.select(box=(25, 45, 116, 136))):
        assert iou(chosen.mask(), ball) > 0.93
        assert iou(chosen.alpha() > 0.5, ball) > 0.95
        assert not chosen.alpha()[:, 150:].any()
        assert len(chosen.objects) == 1
    assert iou(both.select(at=[BALL, BLOCK]).mask(), ball | block) > 0.93


def test_a_box_through_an_object_takes_that_side_of_it(both, toys):
    ball = toys[1].copy()
    ball[:, 80:] = False
    assert iou(both.select(box=(10, 30, 80, 150)).mask(), ball) > 0.9


def test_a_mug_keeps_a_handle_that_reaches_far_from_it(sam_weights):
    handle = np.zeros((400, 600), np.uint8)
    cv2.ellipse(handle, (260, 200), (48, 40), 0, 90, 270, 1, 5)
    photo = np.full((400, 600, 3), 245, np.uint8)
    photo[handle > 0], photo[130:270, 260:350] = (150, 150, 155), (40, 20, 15)
    mask = popout.detect(photo, threads=1).select(at=[(305, 200)]).mask()
    assert mask[handle > 0].mean() > 0.8
    assert not mask[200, 240]


def test_a_second_click_on_an_object_needs_no_new_view(both, calls):
    both.select(at=[BALL])
    calls.clear()
    both.select(at=[(BALL[0] + 20, BALL[1] - 10)])
    assert "masks" in calls
    assert "embedding" not in calls


def test_an_edit_leaves_the_other_object_alone_to_the_bit(both, toys):
    _, ball, block = toys
    less = both.edit(remove=[BLOCK])
    assert not less.alpha()[:, 170:].any()
    assert not less.mask()[block].any()
    one = both.select(at=[BALL])
    more = one.edit(add=[BLOCK])
    assert iou(more.alpha() > 0.5, ball | block) > 0.95
    for before, after in ((both, less), (one, more)):
        assert np.array_equal(before.alpha()[:, :140], after.alpha()[:, :140])
        # A fringe reaches half the block's length, which ends just short of the ball.
        assert np.array_equal(before.map[:, :116], after.map[:, :116])


@settings(max_examples=3)
@given(
    st.dictionaries(st.tuples(st.integers(0, 299), st.integers(0, 199)), st.booleans(), max_size=4)
)
def test_every_pointed_pixel_ends_as_it_was_told(both, clicks):
    # Two neighbours that contradict each other are among them.
    clicks = clicks | {(150, 20): True, (151, 20): False}
    edited = both.edit(*([p for p in clicks if clicks[p] == side] for side in (True, False)))
    for (x, y), inside in clicks.items():
        assert edited.mask()[y, x] == edited.map[y, x] == edited.alpha()[y, x] == inside


def test_a_later_click_on_the_same_pixel_wins(both):
    assert both.edit(remove=[BLOCK]).edit(add=[BLOCK]).mask()[BLOCK[::-1]]
    with pytest.raises(popout.SettingError, match="220,100 cannot be both"):
        both.edit(add=[BLOCK], remove=[BLOCK])


def test_a_click_mends_a_part_that_only_the_matte_has_wrong(toys, sam_weights):
    photo, ball, block = toys
    stray = Segmentation(
        popout.from_mask(photo, ball).photo,
        ball.astype(np.float32),
        0.5,
        lambda *_: (ball | block) * np.uint8(255),
    )
    mended = popout.Subject(stray).edit(remove=[BLOCK])
    assert np.array_equal(mended.alpha(), ball)


def test_one_more_click_costs_one_click(both, calls):
    both.edit(remove=[BLOCK])
    for add, remove in (([(150, 30)], [BLOCK]), ([(150, 30)], [BLOCK, BALL])):
        calls.clear()
        both.edit(add, remove)
        both.edit(add, remove)
        assert calls == ["tuned_mask", "masks", "tuned_mask"]


def test_the_mattes_of_earlier_clicks_do_not_pile_up(both, monkeypatch):
    monkeypatch.setattr("popout.pointing.pointer._KEPT_MATTE_BYTES", 100_000)
    first = both.select(at=[BALL]).alpha()
    for x in range(200, 206):
        both.select(at=[(x, 100)]).alpha()
    both.select(at=[BLOCK])
    parts = filter(None, both._pointer._clicks.newest_first())
    assert 0 < sum(each._matte_cover[1].size for each in parts if each._matte_cover) <= 100_000
    assert np.array_equal(both.select(at=[BALL]).alpha(), first)


def test_a_pickle_goes_on_where_it_stopped_and_threads_agree(both):
    ball = both.select(at=[BALL])
    copy = pickle.loads(pickled := pickle.dumps(ball))
    assert len(pickled) < 2e6
    with ThreadPoolExecutor(3) as pool:
        mattes = list(pool.map(lambda each: each.edit(add=[BLOCK]).alpha(), [ball, copy, copy]))
    assert all(np.array_equal(mattes[0], each) for each in mattes)


def test_a_small_object_in_a_large_photo_where_nothing_was_found(sam_weights, calls):
    photo, star = np.full((1500, 2400, 3), 200, np.uint8), np.zeros((1500, 2400), np.uint8)
    cv2.drawMarker(star, (1900, 400), 1, cv2.MARKER_CROSS, 50, 12)
    photo[star > 0] = (150, 20, 30)
    nothing = popout.from_mask(photo, np.zeros((15, 24), bool), threads=1)
    assert not nothing.found
    chosen = nothing.select(at=[(1900, 400)])
    assert iou(chosen.mask(), star > 0) > 0.85
    assert max(chosen.cutout(trim=True).size) < 80
    assert not chosen.edit(remove=[(1920, 400)]).mask()[400, 1918:1923].any()
    assert calls.count("embedding") == 2


def test_nothing_can_be_selected_where_the_photo_is_transparent(toys):
    photo, ball, _ = toys
    cut_out = popout.detect(np.dstack([photo, ball * np.uint8(255)]), threads=1)
    with pytest.raises(popout.InputError, match="is transparent at the point 220,100"):
        cut_out.select(at=[BALL, BLOCK])
