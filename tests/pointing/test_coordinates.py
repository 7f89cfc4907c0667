import numpy as np
import pytest

import popout
from popout.io.photo import Photo
from popout.pointing.coordinates import box_in, pixels_at

PHOTO = Photo(np.zeros((100, 200, 3), np.uint8))


@pytest.mark.parametrize(
    "points",
    [(100, 40), [(100.7, 40)], "50%,40%", ["100, 40%"], ("50%", "40%"), np.array([[100, 40]] * 2)],
)
def test_the_ways_to_write_a_point(points):
    assert pixels_at(points, PHOTO) == [(100, 40)]


def test_a_hundred_percent_is_the_last_pixel():
    assert pixels_at(["0%,0%", "100%,100%"], PHOTO) == [(0, 0), (199, 99)]


@pytest.mark.parametrize("point", ["200,0", "0,-0.5", "101%,5", "1e308%,1"])
def test_a_point_outside_names_itself_and_the_size(point):
    with pytest.raises(
        popout.InputError, match=r"the point .*,.* lies outside the photo of 200x100"
    ):
        pixels_at([point], PHOTO)


@pytest.mark.parametrize("points", ["5", "a,b", "1,2,3", "nan,1", [(1, 2, 3)], [None], 7, "5%%,1"])
def test_a_malformed_point(points):
    with pytest.raises(popout.SettingError, match="a point is X,Y"):
        pixels_at(points, PHOTO)


def test_a_box_is_cut_to_the_photo():
    assert box_in("10%,-5,250,50.5", PHOTO) == (20, 0, 200, 51)
    with pytest.raises(popout.InputError, match="the box 200,0,300,50 lies outside"):
        box_in((200, 0, 300, 50), PHOTO)
    with pytest.raises(popout.SettingError, match="has no area"):
        box_in((50, 0, 20, 50), PHOTO)


def test_mistakes_are_told_before_anything_is_downloaded(monkeypatch, tmp_path):
    monkeypatch.setenv("POPOUT_SAM", str(tmp_path))
    subject = popout.detect(np.zeros((100, 200, 3), np.uint8), "ft")
    with pytest.raises(popout.SettingError, match="say what to select"):
        subject.select()
    with pytest.raises(popout.InputError, match="outside"):
        subject.edit(add=[(5, 5), (5, 500)])
    with pytest.raises(popout.ModelError, match="facebook/sam2"):
        subject.select(at=[(5, 5)])
    assert subject.edit() is subject
