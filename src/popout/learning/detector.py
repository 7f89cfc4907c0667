"""A learned model in the place of a method."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import Detector, Prior
from popout.learning.cues import pixel_cues, transferred
from popout.learning.model import Model, choice_of, running_descriptor
from popout.learning.validation import Calibration
from popout.learning.views import views_of
from popout.locked_cache import locked_cache
from popout.networks.hardware import Hardware
from popout.outputs.confidence import Confidence, known
from popout.parameters import Rule
from popout.scene import Scene


@dataclass(frozen=True)
class LearnedDetector(Detector):
    """Refines, and cuts its map, as the model's validation chose. It has no parameters."""

    name = "model"

    model: Model

    @classmethod
    def rules(cls) -> dict[str, Rule]:
        return {}

    def refines(self, asked: bool | None) -> bool:
        return self.model.refines if asked is None else bool(asked)

    def threshold(self, refined: bool) -> float:
        return choice_of(self.model).threshold(refined)

    def confidence(self, scene: Scene, prior: FloatArray, hardware: Hardware) -> Confidence:
        """From the map before refinement, since validation stores the cues of no other."""
        return partial(known, _calibration(self.model).confidence(prior))

    def load(self, hardware: Hardware) -> Prior:
        model, descriptor = self.model, running_descriptor(self.model, hardware)
        cells = model.layout.cells

        def saliency(scene: Scene) -> FloatArray:
            rgb = model.layout.working_picture(scene.photo)
            views = views_of(rgb, descriptor, cells, model.views)
            maps = transferred(rgb, views, model.matcher, cells, model.faint_peak)
            return model.classifier(pixel_cues(rgb, maps, cells)).reshape(rgb.shape[:2])

        return saliency


@locked_cache
def _calibration(model: Model) -> Calibration:
    choice = choice_of(model)
    dice = choice.dice(model.dice_sums) / model.validated if model.validated else None
    probabilities = model.classifier(model.pixels.inputs.T.astype(np.float32))
    return Calibration.of(model.pixels, probabilities, choice.threshold(False), dice)
