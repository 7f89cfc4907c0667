"""The subject of each frame in turn."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from popout.arrays import FloatArray
from popout.detail.stage import DetailStage
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.io.photo import Photo, Source
from popout.outputs.faces import FaceFinder
from popout.outputs.segmentation import Detected
from popout.pipeline import Pipeline
from popout.result import Subject
from popout.scene import Scene
from popout.tracking.chosen import Chosen
from popout.tracking.follower import Follower, log_odds_of
from popout.tracking.hindsight import Estimate, with_hindsight
from popout.tracking.motion import Flow
from popout.tracking.salient import BLENDS, STEADYING, Salient
from popout.tracking.shots import CutFinder
from popout.tracking.steadying import KeptMatte, SteadyMatting

# Rough tracking looks closely at one frame in so many, and only carries the map to the others.
ROUGH_PERIOD = 6
# Of a frame's own map, beside those of later frames. With nothing chosen it starts lower, since it
# takes some frames of motion to tell the subject from what is near it.
CHOSEN_WEIGHT, SALIENT_WEIGHT, FRAMES_TO_SETTLE = 1, 0.4, 5

Choose = Callable[[Subject], Subject]


class Tracked(NamedTuple):
    subject: Subject
    shot: int
    """The number of cuts so far."""
    step: float = 0
    """How far the subject has just gone to the right over the ground, in widths of the frame."""


def tracked(
    frames: Iterable[Source],
    pipeline: Pipeline,
    choose: Choose | None = None,
    *,
    rough: bool = False,
) -> Iterator[Tracked]:
    """The frames of one clip, in order. It reads a few of them ahead.

    `choose` turns the first frame's subject into the one to follow until the first cut, or returns
    it as it is to choose nothing. `rough` is several times quicker, and good enough to place a
    window: pass it when the subjects go to a `Reframer`.
    """
    estimates = map(_Estimator(pipeline, choose, rough), frames)
    hardware, matte = pipeline.hardware, KeptMatte()
    for estimate in estimates if rough else with_hindsight(estimates):
        earlier, matte, subject, flow = matte, KeptMatte(), estimate.given, estimate.flow
        if subject is None:
            matting = SteadyMatting(DetailStage(hardware), matte, earlier, flow)
            subject = Subject(
                Detected(estimate.photo, sigmoid(estimate.log_odds), 0.5, matting),
                face_finder=FaceFinder(hardware, pipeline.trusts_mask or estimate.is_chosen),
            )
        yield Tracked(subject, estimate.shot, flow.step_of(estimate.log_odds > 0) if flow else 0)


class _Estimator:
    """Call it with each frame, in order."""

    def __init__(self, pipeline: Pipeline, choose: Choose | None, rough: bool) -> None:
        self._pipeline, self._choose, self._rough = pipeline, choose, rough
        self._cuts = CutFinder()
        self._before: Scene | None = None
        self._follower: Follower | None = None
        self._frames = self._shot = 0

    def __call__(self, frame: Source) -> Estimate:
        scene = Scene(Photo(frame, self._pipeline.max_megapixels))
        before, self._before = self._before, scene
        if before is None:
            return self._first(scene, self._choose)
        same_size = before.photo.size == scene.photo.size
        flow = Flow.between(before, scene, self._rough) if same_size else None
        change = self._cuts(before, scene, flow) if flow else "cut"
        self._shot += change == "cut"
        if not (flow and self._follower) or change == "cut":
            return self._first(scene)
        if change == "flash":
            self._before = before
            return self._estimate(scene, self._follower.log_odds)
        if scene.photo.is_cut_out and isinstance(self._follower, Salient):
            return self._first(scene)
        self._frames += 1
        self._follower.carry(flow)
        if not self._rough or self._frames % ROUGH_PERIOD == 1:
            self._follower.look(scene, flow)
        return self._estimate(scene, self._follower.log_odds, flow)

    def _detected(self, scene: Scene) -> Subject:
        return self._pipeline.subject(scene, self._pipeline.prior(scene))

    def _method_map(self, scene: Scene) -> FloatArray:
        return _shares(self._detected(scene), scene)

    def _first(self, scene: Scene, choose: Choose | None = None) -> Estimate:
        """Of a shot. A frame that is cut out already needs no following."""
        pipeline, found = self._pipeline, self._detected(scene)
        chosen = choose(found) if choose else found
        shares = _shares(chosen, scene)
        self._frames, self._follower = 0, None
        if chosen is not found:
            self._follower = Chosen(scene, shares, pipeline.hardware)
        elif not scene.photo.is_cut_out:
            blend = BLENDS.get(pipeline.detector.name, STEADYING)
            self._follower = Salient(scene, shares, self._method_map, blend, pipeline.hardware)
            return self._estimate(scene, self._follower.log_odds)
        return self._estimate(scene, log_odds_of(shares), given=chosen)

    def _estimate(
        self,
        scene: Scene,
        log_odds: FloatArray,
        flow: Flow | None = None,
        given: Subject | None = None,
    ) -> Estimate:
        is_chosen = isinstance(self._follower, Chosen)
        settled = min((self._frames + 1) / FRAMES_TO_SETTLE, 1)
        weight = CHOSEN_WEIGHT if is_chosen else SALIENT_WEIGHT * settled
        return Estimate(scene.photo, self._shot, log_odds, weight, flow, is_chosen, given)


def _shares(subject: Subject, scene: Scene) -> FloatArray:
    return resized(subject.segmentation.centred_map(), scene.size).astype(np.float32)
