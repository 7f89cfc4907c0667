"""What `eval` and `compare` share: the options that name output files, and printing."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from popout.evaluation.entry import Entry

Csv = Annotated[
    Path | None, Option("--csv", metavar="FILE", help="Write each map's scores to this file.")
]
Markdown = Annotated[
    Path | None, Option("--markdown", metavar="FILE", help="Write the table as Markdown.")
]
Latex = Annotated[Path | None, Option("--latex", metavar="FILE", help="Write the table as LaTeX.")]
Report = Annotated[
    Path | None,
    Option(
        "--report", metavar="FILE.html", help="Write one page of tables, plots and example cases."
    ),
]
Plots = Annotated[
    Path | None, Option("--plots", metavar="FOLDER", help="Write the plots as SVG and PNG.")
]
Force = Annotated[
    bool, Option("--force", help="Replace read-only files, and plots that are not as written.")
]


def print_scores(entries: "Sequence[Entry]", as_json: bool) -> None:
    from popout.evaluation.reports.tables import terminal_table

    text = (
        json.dumps([entry.as_dict() for entry in entries]) if as_json else terminal_table(entries)
    )
    print(text, flush=True)
