"""Learning a user's own subject from a few masks. docs/learning.md describes the method."""

from popout.learning.model import Model
from popout.learning.survey import LabelSummary
from popout.learning.teaching import learn

__all__ = ["LabelSummary", "Model", "learn"]
