"""Matplotlib, set up so that any label is plain text and a plot always gives the same bytes."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib import colormaps, style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "path.simplify_threshold": 0.25,
    "svg.fonttype": "none",
    "svg.hashsalt": "popout",
    "text.parse_math": False,
}
_METADATA = {"svg": {"Creator": "popout", "Date": None}, "png": {"Software": "popout"}}
_PNG_DPI = 150
_LONGEST_LABEL = 36


@dataclass(frozen=True)
class Plot:
    inches: tuple[float, float]
    draw: Callable[[Figure], None]

    def encoded(self, format: str) -> bytes:
        """As `svg` or `png`."""
        buffer = io.BytesIO()
        with style.context(["default", _STYLE]), warnings.catch_warnings():
            # An SVG's viewer has fonts of its own, and a PNG shows a box.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(self.inches, layout="constrained")
            self.draw(figure)
            figure.savefig(buffer, format=format, dpi=_PNG_DPI, metadata=_METADATA[format])
        return _compact(buffer.getvalue()) if format == "svg" else buffer.getvalue()


def _compact(svg: bytes) -> bytes:
    """With the points of each path on one line, to a hundredth of a point."""

    def rounded(path: re.Match[bytes]) -> bytes:
        return re.sub(rb"(\.\d\d)\d+", rb"\1", b" ".join(path[0].split()))

    return re.sub(rb'<path d="[^"]*"', rounded, svg)


def colour(index: int) -> ColorType:
    """Ten strong colours, then their pale forms."""
    return colormaps["tab20"]((2 * index + index // 10 % 2) % 20)


def shortened(label: str) -> str:
    """Without the start of a long path, which would leave no room for the plot."""
    return label if len(label) <= _LONGEST_LABEL else f"…{label[1 - _LONGEST_LABEL :]}"


def legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """To the right of the plot."""
    box = figure.legend(handles, ["label"] * len(handles), loc="outside right upper")
    # Set afterwards, since Matplotlib 3.9 drops a label that starts with an underscore.
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(shortened(label))
