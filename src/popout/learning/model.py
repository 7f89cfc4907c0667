"""A learned subject."""

import os
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.arrays import FloatArray
from popout.errors import ModelError, PopoutError, SettingError
from popout.learning import model_file
from popout.learning.classifier import Classifier
from popout.learning.descriptors import DESCRIPTORS, Assets, Descriptor
from popout.learning.examples import LabelSummary
from popout.learning.layout import Layout
from popout.learning.matcher import Matcher
from popout.learning.sample import Sample
from popout.learning.validation import Choice
from popout.learning.views import views_of
from popout.locked_cache import locked_cache
from popout.networks.hardware import Hardware
from popout.storage.local import LocalPath

_PARTS = ("matcher", "classifier", "windows", "pixels")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A learned subject. Pass it, or the path that it is saved under, as `model=`.

    It is made by `learn` or by `Model.load`, and never changes.

    Attributes
    ----------
    descriptor : str
        "dinov2", "compact" or "gist".
    examples, examples_with_subject : int
        Counts over the first `learn` and every addition.
    dice : float or None
        The cross-validated mean Dice of the latest `learn`.
    scores : tuple of (str, float)
        The name and held-out Dice of each of its examples, worst first.
    threshold : float
        Where the map is cut for the mask.
    refines : bool
        Whether validation gained by refinement.
    labels : LabelSummary or None
        What the latest `learn` took as the subject. None after loading.

    Examples
    --------
    >>> import numpy as np, popout
    >>> mask = np.zeros((48, 64), bool)
    >>> mask[12:36, 20:44] = True
    >>> photo = np.where(mask[..., None], (220, 40, 30), (60, 120, 70)).astype(np.uint8)
    >>> model = popout.learn([photo], [mask], descriptor="compact", detail=6)
    >>> model
    <Model: compact, 1 examples, not validated>
    >>> model.threshold, model.refines
    (0.5, False)
    """

    descriptor: str
    examples: int
    examples_with_subject: int
    scores: tuple[tuple[str, float], ...]
    layout: Layout
    views: int
    """How many ways a photo is seen in detection."""
    faint_peak: float
    assets: Assets
    matcher: Matcher
    classifier: Classifier
    windows: Sample
    pixels: Sample
    dice_sums: FloatArray
    """By refinement and threshold, over all `validated` examples."""
    validated: int
    labels: LabelSummary | None = None

    @property
    def dice(self) -> float | None:
        """Cross-validated mean Dice. None until two examples have shown the subject."""
        return float(np.mean([dice for _, dice in self.scores])) if self.scores else None

    @property
    def refines(self) -> bool:
        return choice_of(self).refines

    @property
    def threshold(self) -> float:
        return choice_of(self).threshold(self.refines)

    def __repr__(self) -> str:
        dice = "not validated" if self.dice is None else f"Dice {self.dice:.3f}"
        return f"<Model: {self.descriptor}, {self.examples} examples, {dice}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which replaces an earlier one only when it is whole.

        Parameters
        ----------
        path : path
            By convention it ends in `.popout`. Its folder is made if need be.

        Raises
        ------
        PopoutError
            If the file cannot be written.

        Examples
        --------
        >>> import numpy as np, popout
        >>> mask = np.zeros((48, 64), bool)
        >>> mask[12:36, 20:44] = True
        >>> photo = np.where(mask[..., None], (220, 40, 30), (60, 120, 70)).astype(np.uint8)
        >>> model = popout.learn([photo], [mask], descriptor="compact", detail=6)
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/my.popout")
        ...     popout.Model.load(f"{folder}/my.popout").examples
        1
        """
        groups = {name: vars(getattr(self, name)) for name in _PARTS}
        groups |= {"assets": dict(self.assets), "validation": {"dice_sums": self.dice_sums}}
        facts = {**vars(self), **vars(self.layout)}
        model_file.write(Path(path), {name: facts[name] for name in model_file.FACTS}, groups)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        """The model in a file. It is read again only if the file has changed.

        Parameters
        ----------
        path : path
            A file written by `save` or `popout learn`. Reading it runs no code of its own.

        Returns
        -------
        Model

        Raises
        ------
        ModelError
            If the file is missing, damaged, no model, or made by a newer popout.

        Examples
        --------
        >>> import popout
        >>> popout.Model.load("absent.popout")
        Traceback (most recent call last):
        popout.errors.ModelError: absent.popout: No such file or directory
        """
        file = LocalPath(path)
        return _read(file, (file.identity(), file.stamp()))


ModelSource = Model | str | os.PathLike[str]


def choice_of(model: Model) -> Choice:
    """The settings that validated best."""
    return Choice.best_for(model.dice_sums, model.validated)


def as_model(source: ModelSource) -> Model:
    if not isinstance(source, Model | str | os.PathLike):
        raise SettingError(f"a model is a path or what learn returns, not {type(source).__name__}")
    return source if isinstance(source, Model) else Model.load(source)


@locked_cache
def _read(path: Path, version_on_disk: Hashable) -> Model:
    facts, groups = model_file.read(path)
    return Model(
        layout=Layout(facts.pop("cells"), facts.pop("side")),
        scores=tuple(map(tuple, facts.pop("scores"))),
        assets=groups["assets"],
        dice_sums=groups["validation"]["dice_sums"],
        matcher=Matcher(**groups["matcher"]),
        classifier=Classifier(**groups["classifier"]),
        windows=Sample(**groups["windows"]),
        pixels=Sample(**groups["pixels"]),
        **facts,
    )


@locked_cache
def running_descriptor(model: Model, hardware: Hardware) -> Descriptor:
    """The model's own descriptor, tried on a small picture so that it cannot fail on a photo."""
    try:
        descriptor = DESCRIPTORS[model.descriptor](model.assets, hardware)
        (view,) = views_of(np.zeros((32, 32, 3), np.uint8), descriptor, cells=2, count=1)
        model.matcher.points(view.descriptors)
    except PopoutError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no base class.
        cause = " ".join(str(error).split())
        raise ModelError(f"the model's descriptor does not run: {cause}") from error
    return descriptor
