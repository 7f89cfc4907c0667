"""Pairing photos or maps with the annotations of a COCO, LabelMe or YOLO export."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from popout.errors import InputError
from popout.io.annotations.annotation import Annotation
from popout.io.annotations.export import (
    Export,
    is_export_file,
    read_export,
    unreadable,
    with_chosen_classes,
)
from popout.io.folders import scan
from popout.io.labels import Reading
from popout.io.pairing.names import masks_among, stems_of, unpaired
from popout.io.text import folded
from popout.storage.location import identity

# A photo's path and that of its labels differ in these.
_KINDS_OF_FOLDER = ("images", "labels", "annotations")

_Ending = tuple[str, ...]
_Fit = tuple[int, ...]
"""How well two names agree. The greater, the better."""


def export_at(masks: Path, partners: Sequence[Path]) -> Export | None:
    """The annotations there, or None if the masks are pictures.

    `partners` are the photos and maps that the user named, which may be or lie in that folder.
    """
    if not (masks.is_dir() or is_export_file(masks)):
        return None
    export = read_export(masks)
    if masks.is_dir() and not _stands_for_masks(export, {*map(identity, partners)}):
        return None
    export.check()
    return export


def _stands_for_masks(export: Export, partners: set[object]) -> bool:
    """Unless the folder's pictures are masks, with annotations or notes left lying beside them."""
    if not (export.annotations or export.faults or export.others):
        return False
    folder = export.root
    found = scan(folder, lambda each: each.is_dir() and identity(each) in partners, lambda _: None)
    pictures = {path: PurePath(path.relative_to(folder)) for path in found}
    if not pictures:
        return True
    if identity(folder) in partners:
        return bool(export.annotations or export.faults) and (
            2 * len(masks_among(pictures)) < len(pictures)
        )
    # Otherwise they are photos if the annotations are of those very files.
    described = {folded(name.name) for each in export.annotations for name in each.photo_names}
    described |= {folded(file.name) for file in export.faults}
    photos = [
        path
        for path in pictures
        if described & {folded(path.name), *(folded(path.stem + s) for s in (".txt", ".json"))}
    ]
    return any(export.has_shapes or path.suffix.lower() != ".png" for path in photos)


def annotations_of(
    export: Export,
    files: Mapping[Path, PurePath],
    reading: Reading,
    *,
    are_maps: bool = False,
    allow_spare_files: bool = False,
) -> tuple[dict[Path, Annotation], list[str]]:
    """The annotation of each of the `files`, and the names of those that are left over.

    The name of a map may add a tag to its photo's.
    """
    annotations = with_chosen_classes(export, reading)
    found = _matched(annotations, files, are_maps)
    taken = {*map(id, found.values())}
    spare = [each for each in annotations if id(each) not in taken]

    lonely = [file for file in files if file not in found]
    others = {folded(other.stem): other for other in export.others}
    for file in lonely:
        if other := others.get(folded(file.stem)):
            raise unreadable(other)
    if not export.lists_every_photo:
        # A whole folder without labels has more likely been left out than found to be empty.
        labelled = {file.parent: annotation for file, annotation in found.items()}
        for file in lonely:
            if neighbour := labelled.get(file.parent):
                found[file] = replace(neighbour, instances=())
        lonely = [file for file in lonely if file not in found]
    if lonely and not (allow_spare_files and found):
        raise unpaired(lonely, export.root)
    in_order = {file: found[file] for file in files if file in found}
    return in_order, [each.name for each in spare if each.instances or export.lists_every_photo]


def _matched(
    annotations: Sequence[Annotation], files: Mapping[Path, PurePath], are_maps: bool
) -> dict[Path, Annotation]:
    """Each annotation asks for the file that fits it best, and each file takes the best of those.

    Folders only decide among namesakes, since tools record paths from any root, or none.
    """
    known: dict[_Ending, list[tuple[Path, int]]] = defaultdict(list)
    for file, name in files.items():
        for tags, stem in enumerate([*stems_of(PurePath(name.name))][: None if are_maps else 1]):
            for ending in _endings(file.absolute().parent, stem):
                known[ending].append((file, tags))

    def fits(annotation: Annotation) -> Iterator[tuple[_Fit, Path]]:
        for rank, wanted in enumerate(annotation.photo_names):
            endings = [each for each in _endings(wanted.parent, wanted.stem) if each in known]
            for file, tags in known[endings[-1]] if endings else ():
                deeper = len(_folders(files[file].parent)) - len(_folders(wanted.parent))
                same_type = folded(file.name).startswith(folded(wanted.name))
                same_case = file.name.startswith(wanted.stem)
                yield (-rank, len(endings), -tags, -abs(deeper), same_type, same_case), file

    offers_for: dict[Path, list[tuple[_Fit, Annotation]]] = defaultdict(list)
    for annotation in annotations:
        ranked = sorted(fits(annotation), key=lambda each: each[0], reverse=True)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise InputError(
                f"{annotation.name}: has two partners, {ranked[0][1]} and {ranked[1][1]}"
            )
        for fit, file in ranked[:1]:
            offers_for[file].append((fit, annotation))
    return {file: _best(file, offers) for file, offers in offers_for.items()}


def _best(file: Path, offers: list[tuple[_Fit, Annotation]]) -> Annotation:
    best = max(fit for fit, _ in offers)
    first, *others = (annotation for fit, annotation in offers if fit == best)
    if others:
        raise InputError(f"{file}: has two partners, {first.name} and {others[0].name}")
    return first


def _folders(folder: PurePath) -> list[str]:
    return [name for name in map(folded, folder.parts) if name not in _KINDS_OF_FOLDER]


def _endings(folder: PurePath, stem: str) -> Iterator[_Ending]:
    """The stem alone, and then with one more of its folders after another."""
    parts = (*_folders(folder), folded(stem))
    return (parts[start:] for start in reversed(range(len(parts))))
