"""A learned model in the place of a method."""

from dataclasses import dataclass
from functools import partial

from popout.arrays import FloatArray
from popout.detectors.base import Detector, Prior
from popout.learning.model import Model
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
        return self.model.choice.threshold(refined)

    def confidence(self, scene: Scene, prior: FloatArray, hardware: Hardware) -> Confidence:
        """From the map before refinement, since validation stores the cues of no other."""
        return partial(known, self.model.calibration.confidence(prior))

    def load(self, hardware: Hardware) -> Prior:
        return self.model.prior(hardware)
