"""What tables, plots and reports show a line for: a folder of maps, or a method."""

from collections.abc import Callable
from dataclasses import dataclass, field

from popout.arrays import BoolArray, FloatArray
from popout.evaluation.summary import Evaluation
from popout.io.photo import Photo
from popout.io.text import printable


@dataclass(frozen=True)
class Case:
    """The pictures behind one row of an evaluation."""

    photo: Photo | None
    mask: BoolArray
    map: FloatArray


@dataclass(frozen=True)
class Entry:
    """One row of a comparison, as `compare` gives it."""

    name: str
    evaluation: Evaluation
    case: Callable[[int], Case] = field(repr=False)
    """Reads or computes a row's pictures again, so that none is kept meanwhile."""
    refined: bool | None = None
    """None for maps made elsewhere."""
    milliseconds: float | None = None
    """Median time for a photo, of this method alone."""

    @property
    def label(self) -> str:
        return printable(self.name) + " + refine" * bool(self.refined)

    @property
    def identity(self) -> dict[str, str | bool]:
        """The fields that tell it from others in CSV and JSON."""
        if self.refined is None:
            return {"maps": self.name}
        return {"method": self.name, "refined": self.refined}

    def refines(self, other: "Entry") -> bool:
        """Whether this is the other's method, with refinement added."""
        return (self.name, self.refined, other.refined) == (other.name, True, False)

    def value(self, key: str) -> float | None:
        """A measure, or the time."""
        return self.milliseconds if key == "milliseconds" else getattr(self.evaluation, key)

    def as_dict(self) -> dict[str, object]:
        time = {} if self.milliseconds is None else {"milliseconds": self.milliseconds}
        return {**self.identity, **time, **self.evaluation.as_dict()}
