"""The files that `eval` and `compare` write."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from popout.errors import SettingError
from popout.evaluation.entry import Entry
from popout.evaluation.per_image import per_image_csv
from popout.evaluation.tables import latex_table, markdown_table
from popout.extras import require_extra
from popout.io.formats import extensions
from popout.storage.writing import check_named_file, named_file, write_named_file

PLOT_NAMES = ("precision-recall", "f-measure", "intervals", "time")
PLOT_FORMATS = ("svg", "png")
# Each plot names its maker in metadata, within this many bytes of its start.
_SIGNATURE, _HEADER_BYTES = b"popout", 1024


@dataclass(frozen=True)
class Exports:
    """Where to write, named like the options. `plots` is a folder."""

    csv: Path | None = None
    markdown: Path | None = None
    latex: Path | None = None
    report: Path | None = None
    plots: Path | None = None

    def check(self, inputs: Iterable[object], scanned: Iterable[Path]) -> None:
        """Raise now, not after a long run. `scanned` are the folders that hold `inputs`."""
        if self.report:
            require_extra("report", "--report", "matplotlib", "jinja2")
        targets = [(name, path) for name, path in vars(self).items() if path and name != "plots"]
        for option, path in targets:
            if path.suffix.lower() in {*extensions(), ".popout"}:
                raise SettingError(f"{path}: --{option} needs a file that is no picture or model")
        if self.plots:
            require_extra("report", "--plots", "matplotlib")
            targets += [("plots", path) for path in _checked_plot_files(self.plots, scanned)]
        _check_distinct_files(targets)
        existing = [(option, path) for option, path in targets if path.exists()]
        for source in inputs:
            for option, path in existing:
                if isinstance(source, Path) and source.exists() and path.samefile(source):
                    raise SettingError(f"{path}: --{option} would replace an input")

    def write(self, entries: Sequence[Entry], facts: Mapping[str, str]) -> None:
        """`facts` head the report."""
        if self.csv:
            _write_text(self.csv, per_image_csv(entries))
        if self.markdown:
            _write_text(self.markdown, [markdown_table(entries)])
        if self.latex:
            _write_text(self.latex, [latex_table(entries)])
        if not (self.plots or self.report):
            return
        from popout.evaluation.plots import plots_of

        plots = plots_of(entries)
        svgs = {name: plot.encoded("svg") for name, plot in plots.items()}
        if self.plots:
            for name, plot in plots.items():
                write_named_file(self.plots / f"{name}.svg", svgs[name])
                write_named_file(self.plots / f"{name}.png", plot.encoded("png"))
        if self.report:
            from popout.evaluation.report import html_report

            _write_text(self.report, html_report(entries, svgs, facts))


def _checked_plot_files(folder: Path, scanned: Iterable[Path]) -> list[Path]:
    for root in scanned:
        if folder.resolve().is_relative_to(root.resolve()):
            raise SettingError(f"{folder}: --plots must lie outside {root}, or they become inputs")
    paths = [folder / f"{name}.{format}" for name in PLOT_NAMES for format in PLOT_FORMATS]
    for path in filter(Path.is_file, paths):
        if not _is_our_plot(path):
            raise SettingError(f"{path}: --plots would replace a file that is not popout's plot")
    return paths


def _is_our_plot(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _SIGNATURE in file.read(_HEADER_BYTES)
    except OSError:
        return False


def _check_distinct_files(targets: Iterable[tuple[str, Path]]) -> None:
    taken: dict[Path, str] = {}
    for option, path in targets:
        check_named_file(path, f"--{option}")
        if (other := taken.setdefault(path.resolve(), option)) != option:
            raise SettingError(f"{path}: --{other} and --{option} need a file each")


def _write_text(path: Path, pieces: Iterable[str]) -> None:
    with named_file(path) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
