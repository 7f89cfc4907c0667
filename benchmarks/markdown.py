"""Tables for the docs."""

from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is ready. Floats get three decimals."""
    for row in (headings, ["---"] * len(headings)):
        print("|", " | ".join(row), "|")
    for cells in rows:
        texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("|", " | ".join(texts), "|", flush=True)
