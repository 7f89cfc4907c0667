"""Plots Dice against the number of examples, for docs/learning.md.

The figures are kept beside the plot, so one descriptor can be measured again without the others.
"""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import runs
from benchmarks.learning.dice import SETS, STRIDE, mean_dice, taught
from benchmarks.markdown import print_table
from popout.learning.descriptors import DESCRIPTORS

COUNTS = (1, 5, 20, 50)
PLOT = Path(__file__).parents[2] / "docs" / "figures" / "learning-curves.png"

Curves = dict[str, dict[str, list[float]]]


def curve(name: str, descriptor: str) -> list[float]:
    """Each number of examples includes the smaller ones, and all are tested on the same photos."""
    pairs = runs.photos_and_masks(name)
    ordered = [pair for start in range(STRIDE) for pair in pairs[start::STRIDE]]
    unseen = ordered[max(COUNTS) :: 2]
    return [round(mean_dice(taught(ordered[:n], descriptor), unseen), 3) for n in COUNTS]


def plot(curves: Curves) -> Figure:
    figure = Figure((8, 3.2), dpi=110, layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for panel, (name, by_descriptor) in zip(panels, curves.items(), strict=True):
        for (descriptor, dice), marker in zip(by_descriptor.items(), "os^", strict=False):
            panel.semilogx(COUNTS, dice, marker=marker, label=descriptor)
        panel.set(title=name, xlabel="Examples", ylim=(0, 1))
        panel.set_xticks(COUNTS, map(str, COUNTS))
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Mean Dice on unseen photos")
    panels[-1].legend(loc="lower right")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--descriptors", nargs="*", choices=DESCRIPTORS, default=[*DESCRIPTORS])
    parser.add_argument("--output", type=Path, default=PLOT)
    options = parser.parse_args()
    figures = options.output.with_suffix(".json")
    curves: Curves = json.loads(figures.read_text()) if figures.exists() else {}
    for descriptor in options.descriptors:
        for name in SETS:
            curves.setdefault(name, {})[descriptor] = curve(name, descriptor)
            figures.write_text(json.dumps(curves) + "\n")
    plot(curves).savefig(options.output)
    rows = ([name, f"`{d}`", *dice] for name in curves for d, dice in curves[name].items())
    print_table(["Set", "Descriptor", *map(str, COUNTS)], rows)


if __name__ == "__main__":
    main()
