"""Tables of entries, for the terminal, Markdown and LaTeX, and the CSV of every map's scores."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from popout.evaluation.entry import Entry

HEADINGS = {
    "count": "n",
    "max_f": "max F",
    "mean_f": "mean F",
    "adaptive_f": "adp F",
    "segment_f": "seg F",
    "weighted_f": "wgt F",
    "mae": "MAE",
    "s_measure": "S",
    "max_e": "max E",
    "iou": "IoU",
    "dice": "Dice",
    "mask_dice": "mask Dice",
    "empty_masks": "empty",
    "milliseconds": "ms",
}
LOWER_IS_BETTER = {"mae", "milliseconds"}

# Besides markup: what would make a link, an emoji or a formula.
_SPECIAL_IN_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$@:#]|(?<=www)\.")
_IN_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        # After a row's \\, [ and * would be its options. The others would join into ligatures.
        **{char: f"{{{char}}}" for char in "[]*-`'"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool
    margin: float | None


@dataclass(frozen=True)
class Table:
    """The main measures. The first heading is that of the rows' labels."""

    headings: list[str]
    rows: list[tuple[str, list[Cell]]]

    @staticmethod
    def of(entries: Sequence[Entry]) -> "Table":
        keys = [key for key in HEADINGS if entries[0].value(key) is not None]
        cells = zip(*(_column(entries, key) for key in keys), strict=True)
        return Table(
            [next(iter(entries[0].identity)), *(HEADINGS[key] for key in keys)],
            [(entry.label, list(row)) for entry, row in zip(entries, cells, strict=True)],
        )

    def texts(self, escaped: Callable[[str], str] = str, bold: str = "{}") -> list[list[str]]:
        """The headings and then each row. `bold` is the format of a column's best value."""
        return [self.headings] + [
            [escaped(label), *(bold.format(one.text) if one.best else one.text for one in cells)]
            for label, cells in self.rows
        ]


def _column(entries: Sequence[Entry], key: str) -> list[Cell]:
    values = [entry.value(key) for entry in entries]
    counts = isinstance(values[0], int)
    decimals = 0 if counts else 1 if key == "milliseconds" else 3
    texts = [f"{value:.{decimals}f}" for value in values]
    ranked = sorted(set(texts), key=float, reverse=key not in LOWER_IS_BETTER)
    best = None if counts or len(ranked) == 1 else ranked[0]
    return [
        Cell(text, text == best, entry.evaluation.margins.get(key))
        for entry, text in zip(entries, texts, strict=True)
    ]


def terminal_table(entries: Sequence[Entry]) -> str:
    rows = Table.of(entries).texts()
    name_width, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name + " " * (name_width - cell_len(name)), *map(str.rjust, cells, widths)])
        for name, *cells in rows
    )


def markdown_table(entries: Sequence[Entry]) -> str:
    headings, *rows = Table.of(entries).texts(
        lambda label: _SPECIAL_IN_MARKDOWN.sub(r"\\\g<0>", label), "**{}**"
    )
    alignments = ["---", *["--:"] * (len(headings) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, alignments, *rows))


def latex_table(entries: Sequence[Entry]) -> str:
    """A `tabular` that needs no package."""
    texts = Table.of(entries).texts(lambda label: label.translate(_IN_LATEX), r"\textbf{{{}}}")
    heading, *rows = (" & ".join(row) + r" \\" for row in texts)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(texts[0]) - 1)}}}"
    return "\n".join([begin, r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


def per_image_csv(entries: Sequence[Entry]) -> Iterator[str]:
    """The lines of a table with a row for each map."""
    yield _csv_line([*entries[0].identity, *next(entries[0].evaluation.each_row())])
    for entry in entries:
        for row in entry.evaluation.each_row():
            yield _csv_line([*entry.identity.values(), *row.values()])


def _csv_line(values: Iterable[str | bool | float]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_csv_cell, values))
    return line.getvalue()


def _csv_cell(value: str | bool | float) -> str:
    if isinstance(value, str):
        # The apostrophe keeps a spreadsheet from running a file's name.
        return f"'{value}" if value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
    return str(int(value)) if isinstance(value, bool) else f"{value:.6f}"
