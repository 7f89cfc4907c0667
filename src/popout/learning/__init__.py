"""Learning a user's own subject from a few masks. docs/learning.md describes the method."""

from popout.learning.examples import LabelSummary
from popout.learning.fit import learn
from popout.learning.model import Model

__all__ = ["LabelSummary", "Model", "learn"]
