"""`popout.track`, on composed clips."""

import gc
import io
import pickle
import tracemalloc
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import popout
from popout.io.photo import Photo
from popout.scene import Scene
from popout.tracking import tracked
from popout.tracking.hindsight import Estimate, with_hindsight
from popout.tracking.motion import Flow

EXAMPLES = Path(__file__).parents[2] / "examples"
RED, BLUE = (210, 50, 40), (40, 70, 215)


def line(start, stop, count, y=60):
    return [(round(x), y) for x in np.linspace(start, stop, count)]


def iou(found, true):
    return (found & true).sum() / max((found | true).sum(), 1)


def ious(subjects, masks):
    return np.array([iou(one.mask(), true) for one, true in zip(subjects, masks, strict=True)])


def track(frames, *method, **settings):
    return popout.track(frames, *method, threads=1, **settings)


def example(name, size):
    with Image.open(EXAMPLES / f"{name}.jpg") as image:
        return np.array(image.resize(size))


def test_it_follows_what_stands_out(studio, method):
    frames, (masks,) = studio.clip(line(60, 80, 4))
    assert ious(track(frames, method), masks).min() > 0.85


def test_it_follows_what_a_classical_method_finds(studio):
    frames, (masks,) = studio.clip(line(60, 90, 5))
    assert ious(track(frames, "ft"), masks).min() > 0.85


def test_a_learned_model_keeps_to_its_own_kind_of_subject(studio):
    photos, (_, blue) = studio.clip(line(40, 150, 4, 30), line(150, 50, 4, 85))
    model = popout.learn(photos, list(blue), descriptor="compact", threads=1)
    frames, (_, masks) = studio.clip(line(50, 80, 5, 30), line(140, 140, 5, 85))
    assert ious(track(frames, model=model), masks).min() > 0.75


def test_a_mask_chooses_one_of_two_twins_that_pass_each_other(studio):
    paths = line(50, 150, 12, 38), line(150, 50, 12, 82)
    frames, (masks, _) = studio.clip(*paths, colours=(RED, RED))
    assert ious(track(frames, mask=masks[0]), masks).min() > 0.8


def test_a_mask_may_choose_what_does_not_stand_out(studio):
    photo = example("coffee", (300, 200))
    patch = np.zeros((200, 300), bool)
    patch[10:60, 245:285] = True  # Of the table.
    frames, masks = (
        [one[:, left : left + 280] for left in range(20, 8, -2)] for one in (photo, patch)
    )
    assert not (popout.detect(frames[0], threads=1).mask() & masks[0]).any()
    assert ious(track(frames, mask=masks[0]), masks).min() > 0.7


def test_a_chosen_subject_is_found_again_after_it_was_hidden(studio):
    paths = line(30, 170, 21, 85), line(160, 160, 21, 28)
    frames, (masks, other) = studio.clip(*paths, post=slice(72, 122))
    assert not masks[10].any()
    subjects = list(track(frames, mask=masks[0]))
    assert ious(subjects, masks)[-3:].min() > 0.8
    assert ious(subjects, other).max() < 0.05


@pytest.mark.usefixtures("sam_weights")
@pytest.mark.parametrize(
    "choice", [{"at": [(150, 60)]}, {"at": iter([(150, 60)])}, {"box": (128, 38, 172, 82)}]
)
def test_a_point_or_a_box_chooses_what_to_follow(choice, studio):
    frames, (_, masks) = studio.clip(line(40, 55, 3), line(150, 135, 3))
    assert ious(track(frames, **choice), masks).min() > 0.85


def test_an_empty_mask_follows_nothing(studio):
    frames, (masks,) = studio.clip(line(60, 70, 3))
    assert not any(one.found for one in track(frames, mask=np.zeros_like(masks[0])))


def test_a_subject_that_enters_is_taken_up_and_one_that_leaves_is_dropped(studio):
    frames, (masks,) = studio.clip(line(-45, 245, 21))
    subjects = list(track(frames))
    assert ious(subjects, masks)[8:15].min() > 0.8
    assert not subjects[-1].found


def test_a_second_subject_that_enters_joins_the_first(studio):
    frames, masks = studio.clip(line(50, 50, 16), line(230, 125, 16), colours=(RED, BLUE))
    *_, last = track(frames)
    assert iou(last.mask(), masks[0][-1] | masks[1][-1]) > 0.8


def test_a_still_body_stays_while_its_head_moves(studio):
    photo = example("astronaut", (200, 200))
    frames = []
    for lean in (0, 3, 6, 9, 6, 3, 0, -3):
        frame = photo.copy()
        for row in range(130):
            shift = round(lean * min(1, (130 - row) / 40))
            frame[row, 10:150] = np.roll(photo[row], shift, 0)[10:150]
        frames.append(studio.shot(frame))
    first, *_, last = track(frames)
    assert last.mask()[140:].sum() > 0.9 * first.mask()[140:].sum() > 0


def test_one_bad_map_is_overruled_by_the_next_frames_but_not_across_a_cut(studio):
    frames, (masks,) = studio.clip(line(60, 80, 6))
    scenes = [Scene(Photo(frame)) for frame in frames]
    flows = [None, *(Flow.between(*pair, rough=False) for pair in pairwise(scenes))]
    maps = np.where(masks, 4, -4).astype(np.float32)
    maps[1] *= -1

    def second(flows):
        estimates = (
            Estimate(scene.photo, 0, log_odds, 0.4, flow, is_chosen=False, given=None)
            for scene, log_odds, flow in zip(scenes, maps, flows, strict=True)
        )
        return [*with_hindsight(estimates)][1].log_odds

    assert iou(second(flows) > 0, masks[1]) > 0.6
    assert np.array_equal(second([*flows[:2], None, *flows[3:]]), maps[1])


def test_it_reads_four_frames_ahead(studio):
    unread = iter(studio.clip(line(60, 80, 7))[0])
    next(track(unread))
    assert len([*unread]) == 2


def test_alpha_flickers_less_than_that_of_single_frames(studio):
    photo = example("coffee", (240, 160))
    frames = [studio.shot(photo) for _ in range(6)]
    alone, steadied = (
        np.abs(np.diff([one.alpha() for one in subjects][2:], axis=0)).mean()
        for subjects in (map(popout.Pipeline(threads=1), frames), track(frames))
    )
    assert steadied < alone / 2


def test_alpha_leaves_no_trail(studio):
    frames, (masks,) = studio.clip(line(50, 110, 5))
    for subject, true in zip(track(frames), masks, strict=True):
        assert np.abs(subject.alpha() - true).sum() < 0.08 * true.sum()


def shots_of(frames):
    return [each.shot for each in tracked(frames, popout.Pipeline(threads=1), rough=True)]


def test_it_starts_afresh_at_a_cut(studio):
    first, (masks,) = studio.clip(line(40, 50, 3))
    second, (later,) = studio.clip(line(150, 140, 3), colours=(BLUE,), ground=(200, 190, 150))
    assert shots_of(first + second) == [0, 0, 0, 1, 1, 1]
    assert ious(track(first + second, mask=masks[0]), [*masks, *later]).min() > 0.85


@pytest.mark.parametrize("gain", [(1.8, 60), (1, 255), (0, 0), (0.4, 0)])
def test_a_flash_or_a_change_of_light_is_no_cut(gain):
    photo = example("coffee", (240, 160))
    lit = (photo * float(gain[0]) + gain[1]).clip(0, 255).astype(np.uint8)
    assert shots_of([photo, photo, lit, photo, photo]) == [0] * 5


def test_a_fade_through_black_is_one_cut_and_a_dark_flicker_is_none():
    first, second = (example(name, (120, 80)) for name in ("coffee", "astronaut"))
    steps = [0, 0.06, 0.11, 0.2, 0.4, 0.7, 1]
    fading = [first * gain for gain in steps[::-1]] + [second * gain for gain in steps]
    assert shots_of(np.uint8(fading)) == [0] * 8 + [1] * 6
    assert shots_of(np.uint8([first * gain for gain in (0.03, 0.08) * 3])) == [0] * 6


def test_a_fast_pan_is_no_cut():
    photo = example("coffee", (600, 400))[100:260]
    assert shots_of([photo[:, left : left + 240] for left in (0, 0, 90, 180, 270, 360)]) == [0] * 6


@pytest.mark.parametrize("pan", [0, 3])
def test_a_subjects_step_is_over_the_ground_whatever_the_camera_does(studio, pan):
    frames, _ = studio.clip(line(60, 72, 4))
    seen = [frame[:, pan * number :][:, :160] for number, frame in enumerate(frames)]
    first, *steps = (160 * each.step for each in tracked(seen, popout.Pipeline(threads=1)))
    assert (first, steps) == (0, pytest.approx([4, 4, 4], abs=1))


def test_a_frame_of_another_size_starts_a_shot():
    frames = [example("coffee", size) for size in ((90, 60), (90, 60), (60, 90))]
    assert shots_of(frames) == [0, 0, 1]


def test_frames_that_are_cut_out_keep_their_alpha(studio):
    frames, (masks,) = studio.clip(line(50, 110, 3))
    cut_out = [
        np.dstack([rgb, mask * np.uint8(255)]) for rgb, mask in zip(frames, masks, strict=True)
    ]
    assert np.array_equal([one.alpha() for one in track(cut_out)], masks)


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 3), (17, 13)])
def test_frames_of_any_size(shape):
    frames = np.random.default_rng(0).integers(0, 256, (1, *shape, 3), np.uint8).repeat(3, axis=0)
    for settings in ({}, {"mask": np.indices(shape).sum(axis=0) < max(shape) / 2}):
        assert [one.alpha().shape for one in track(frames, **settings)] == [shape] * 3


def test_a_file_gives_what_its_frames_give(studio, tmp_path):
    frames, _ = studio.clip(line(60, 80, 3))
    first, *others = map(Image.fromarray, frames)
    first.save(tmp_path / "clip.png", save_all=True, append_images=others)
    of_file, of_frames = (
        [one.map for one in track(clip)] for clip in (tmp_path / "clip.png", frames)
    )
    assert np.array_equal(of_file, of_frames)


def test_memory_does_not_grow_with_the_clip(studio):
    frames, _ = studio.clip([*line(60, 75, 4), *line(75, 60, 4)])
    subjects, held = track(cycle(frames)), []
    tracemalloc.start()
    for _ in range(2):
        for subject in islice(subjects, 16):
            subject.alpha()
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 3 * frames[0].nbytes


def test_a_result_pickles(studio):
    first, second = track(studio.clip(line(60, 65, 2))[0])
    first.alpha()
    assert np.array_equal(pickle.loads(pickle.dumps(second)).alpha(), second.alpha())


def test_mistakes_are_told_before_any_frame_is_read(disc):
    photo, mask = disc
    with pytest.raises(popout.SettingError, match="not both"):
        popout.track([], mask=mask, at=[(1, 1)])
    with pytest.raises(popout.SettingError, match="method"):
        popout.track([], "nothing")
    for malformed in ({"at": "1"}, {"box": (5, 5, 1, 1)}):
        with pytest.raises(popout.SettingError, match="in pixels or percent"):
            popout.track([], **malformed)
    with pytest.raises(popout.InputError, match="not BytesIO"):
        popout.track(io.BytesIO())
    for single in (photo, Image.fromarray(photo)):
        with pytest.raises(popout.InputError, match="single picture"):
            popout.track(single)
