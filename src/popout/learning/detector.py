"""A learned model in the place of a method."""

from dataclasses import dataclass

from popout.detectors.base import Detector, Prior
from popout.learning.model import Model
from popout.networks.hardware import Hardware
from popout.parameters import Rule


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

    def load(self, hardware: Hardware) -> Prior:
        return self.model.prior(hardware)
