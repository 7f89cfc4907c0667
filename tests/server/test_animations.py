from pathlib import Path

import numpy as np
import pytest

from tests.films import animation, pillow_frames, rolling, video
from tests.server.asking import HTTP

GIF = animation(rolling(3)[0], duration=[30, 40, 50])


def post(address, route, content=GIF, accept="*/*", **fields):
    return HTTP.post(
        f"{address}/api/{route}",
        files={"file": content},
        data={"method": "ft", **fields},
        headers={"Accept": accept},
    )


def test_an_animation_gives_the_commands_bytes(address, popout_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.gif").write_bytes(GIF)
    assert popout_command("cutout", "a.gif", "-o", "b.webp", "--trim", "-m", "ft")[0] == 0
    answer = post(address, "cutout", trim="true", format="webp")
    assert answer.content == Path("b.webp").read_bytes()
    assert answer.headers["content-type"] == "image/webp"
    assert [duration for _, duration in pillow_frames(answer.content)] == [30, 40, 50]


def test_json_gives_each_frames_box_and_a_preview_only_the_first_frame(address):
    facts = post(address, "crop", accept="application/json", aspect="1:1").json()
    assert (facts["times"], len(facts["crops"][0]["boxes"])) == ([0, 0.03, 0.07], 3)
    assert len(pillow_frames(post(address, "preview").content)) == 1


def test_a_preview_as_a_gif_keeps_its_opacity(address):
    (gif, _), (png, _) = (
        pillow_frames(post(address, "preview", format=format).content)[0]
        for format in ("gif", "png")
    )
    assert np.array_equal(gif[..., 3] > 127, png[..., 3] > 127)


def test_too_many_frames_are_refused(address):
    frames = [np.full((2, 2), number, np.uint8) for number in range(201)]
    answer = post(address, "detect", animation(frames))
    assert (answer.status_code, "200 frames" in answer.text) == (413, True)


def test_all_frames_together_are_held_to_the_limit_of_pixels(serve):
    address = serve(max_megapixels=0.02, method="ft")
    assert post(address, "detect").status_code == 200
    assert post(address, "detect", animation(rolling(4)[0])).status_code == 413
    assert post(address, "crop", size="100x100").status_code == 400
    padded = pillow_frames(post(address, "crop", aspect="50:1", pad="white").content)
    assert sum(pixels[..., 0].size for pixels, _ in padded) <= 21_000


@pytest.mark.parametrize("route", ["cutout", "preview"])
def test_video_is_refused_by_name(address, tmp_path, route):
    answer = post(address, route, video(tmp_path / "a.mp4", rolling(2)[0]).read_bytes())
    assert (answer.status_code, "is a video" in answer.text) == (422, True)
    answer = post(address, route, format="webm")
    assert (answer.status_code, "webm is video" in answer.text) == (400, True)
