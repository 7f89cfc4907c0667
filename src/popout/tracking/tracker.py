"""The subject of each frame in turn."""

from collections.abc import Callable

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
from popout.tracking.follower import Follower
from popout.tracking.motion import Flow
from popout.tracking.salient import BLENDS, STEADYING, Salient
from popout.tracking.shots import CutFinder
from popout.tracking.steadying import KeptMatte, SteadyMatting

# A rough tracker looks closely at one frame in so many, and only carries the map to the others.
ROUGH_PERIOD = 6


class Tracker:
    """Call it with each frame of one clip, in order. `shot` counts the cuts so far.

    `choose` turns the first frame's subject into the one to follow until the first cut, or returns
    it as it is to choose nothing. `rough` is several times quicker, and good enough to place a
    window: pass it when the subjects go to a `Reframer`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        choose: Callable[[Subject], Subject] | None = None,
        *,
        rough: bool = False,
    ) -> None:
        self._pipeline, self._choose, self._rough = pipeline, choose, rough
        self._cuts, self._matte = CutFinder(), KeptMatte()
        self._before: Scene | None = None
        self._follower: Follower | None = None
        self._frames = self.shot = 0

    def __call__(self, frame: Source) -> Subject:
        scene = Scene(Photo(frame, self._pipeline.max_megapixels))
        before, self._before = self._before, scene
        if before is None:
            return self._first(scene, self._choose)
        flow = Flow(before, scene, self._rough) if before.photo.size == scene.photo.size else None
        change = self._cuts(before, scene, flow) if flow else "cut"
        self.shot += change == "cut"
        if not (flow and self._follower) or change == "cut":
            return self._first(scene)
        if change == "flash":
            self._before = before
            return self._subject(scene, self._follower, None)
        if scene.photo.is_cut_out and isinstance(self._follower, Salient):
            return self._first(scene)
        self._frames += 1
        self._follower.carry(flow)
        if not self._rough or self._frames % ROUGH_PERIOD == 1:
            self._follower.look(scene, flow)
        return self._subject(scene, self._follower, flow.offsets)

    def _detected(self, scene: Scene) -> Subject:
        return self._pipeline.subject(scene, self._pipeline.prior(scene))

    def _method_map(self, scene: Scene) -> FloatArray:
        return _shares(self._detected(scene), scene)

    def _first(self, scene: Scene, choose: Callable[[Subject], Subject] | None = None) -> Subject:
        """Of a shot. A frame that is cut out already needs no following."""
        pipeline, found = self._pipeline, self._detected(scene)
        chosen = choose(found) if choose else found
        self._frames, self._follower, self._matte = 0, None, KeptMatte()
        if chosen is not found:
            self._follower = Chosen(scene, _shares(chosen, scene), pipeline.hardware)
            return chosen
        if scene.photo.is_cut_out:
            return chosen
        blend = BLENDS.get(pipeline.detector.name, STEADYING)
        self._follower = Salient(
            scene, _shares(found, scene), self._method_map, blend, pipeline.hardware
        )
        return self._subject(scene, self._follower, None)

    def _subject(self, scene: Scene, follower: Follower, offsets: FloatArray | None) -> Subject:
        hardware, earlier, self._matte = self._pipeline.hardware, self._matte, KeptMatte()
        matting = SteadyMatting(DetailStage(hardware), self._matte, earlier, offsets)
        faces = FaceFinder(hardware, self._pipeline.trusts_mask or isinstance(follower, Chosen))
        detected = Detected(scene.photo, sigmoid(follower.log_odds), 0.5, matting)
        return Subject(detected, face_finder=faces)


def _shares(subject: Subject, scene: Scene) -> FloatArray:
    return resized(subject.segmentation.centred_map(), scene.size).astype(np.float32)
