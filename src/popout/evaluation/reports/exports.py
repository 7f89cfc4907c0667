"""The files that `eval` and `compare` write."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from popout.errors import SettingError
from popout.evaluation.entry import Entry
from popout.evaluation.reports.tables import latex_table, markdown_table, per_image_csv
from popout.extras import require_extra
from popout.io.formats import extensions
from popout.storage.entries import checksum
from popout.storage.writing import check_named_file, named_file, write_named_file

PLOT_NAMES = ("precision-recall", "f-measure", "intervals", "time")
PLOT_FORMATS = ("svg", "png")
_NAMED_FILES = ("csv", "markdown", "latex", "report")
_CHECKSUMS = ".popout-plots"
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
    force: bool = False

    def check(self, inputs: Iterable[object], scanned: Iterable[Path]) -> None:
        """Raise now, not after a long run. `scanned` are the folders that hold `inputs`."""
        if self.report:
            require_extra("report", "--report", "matplotlib", "jinja2")
        targets = [(name, path) for name in _NAMED_FILES if (path := getattr(self, name))]
        for option, path in targets:
            if path.suffix.lower() in {*extensions(), ".popout"}:
                raise SettingError(f"{path}: --{option} needs a file that is no picture or model")
        if self.plots:
            require_extra("report", "--plots", "matplotlib")
            targets += [("plots", path) for path in _plot_files(self.plots, scanned)]
            if not self.force:
                _check_own_plots(self.plots)
        _check_distinct_files(targets, self.force)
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
        from popout.evaluation.reports.plots import plots_of

        plots = plots_of(entries)
        svgs = {name: plot.encoded("svg") for name, plot in plots.items()}
        if self.plots:
            contents = {f"{name}.svg": svg for name, svg in svgs.items()}
            contents |= {f"{name}.png": plot.encoded("png") for name, plot in plots.items()}
            if not self.force:
                _check_own_plots(self.plots)
            _write_plots(self.plots, contents)
        if self.report:
            from popout.evaluation.reports.page import html_report

            _write_text(self.report, html_report(entries, svgs, facts))


def _plot_files(folder: Path, scanned: Iterable[Path] = ()) -> list[Path]:
    for root in scanned:
        if folder.resolve().is_relative_to(root.resolve()):
            raise SettingError(f"{folder}: --plots must lie outside {root}, or they become inputs")
    return [folder / f"{name}.{format}" for name in PLOT_NAMES for format in PLOT_FORMATS]


def _checksums(folder: Path) -> set[str] | None:
    """Of the plots that were written here. None in a folder that has no such record."""
    record = folder / _CHECKSUMS
    return {*record.read_text("ascii", "replace").split()} if record.is_file() else None


def _check_own_plots(folder: Path) -> None:
    """Where there is no record, as in a folder from an earlier release, the signature decides."""
    written = _checksums(folder)
    for path in filter(Path.is_file, _plot_files(folder)):
        content = path.read_bytes()
        if _SIGNATURE not in content[:_HEADER_BYTES]:
            raise SettingError(f"{path}: exists and is not popout's plot; --force replaces it")
        if written is not None and checksum(content) not in written:
            raise SettingError(f"{path}: was changed after popout wrote it; --force replaces it")


def _write_plots(folder: Path, contents: Mapping[str, bytes]) -> None:
    """The record comes first and lists old and new, so that it holds wherever a run is stopped."""
    written = _checksums(folder)
    present = {checksum(path.read_bytes()) for path in _plot_files(folder) if path.is_file()}
    sums = (present if written is None else present & written) | {*map(checksum, contents.values())}
    write_named_file(folder / _CHECKSUMS, "\n".join(sorted(sums)).encode())
    for name, content in contents.items():
        write_named_file(folder / name, content)


def _check_distinct_files(targets: Iterable[tuple[str, Path]], force: bool) -> None:
    taken: dict[Path, str] = {}
    for option, path in targets:
        check_named_file(path, f"--{option}", force=force)
        if (other := taken.setdefault(path.resolve(), option)) != option:
            raise SettingError(f"{path}: --{other} and --{option} need a file each")


def _write_text(path: Path, pieces: Iterable[str]) -> None:
    with named_file(path) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
