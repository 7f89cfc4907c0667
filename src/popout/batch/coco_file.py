"""`--coco`: the objects of all of a run's photos in one file, which is written when it ends."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from popout.batch.jobs import COCO, Record
from popout.batch.names import distinct_names
from popout.batch.plan import Item
from popout.errors import SettingError
from popout.io.annotations.coco import CocoWriter, is_as_written, is_coco
from popout.io.annotations.labelme import is_labelme
from popout.storage.location import parse_location
from popout.storage.writing import Output, check_named_file, write_outputs


class CocoFile:
    """Raises now, and not after a long run, unless the file that `text` names may be written."""

    def __init__(self, text: str, items: Sequence[Item], *, force: bool) -> None:
        self.location, self._force = parse_location(text), force
        if self.location.is_web or self.location.suffix.lower() != ".json":
            raise SettingError(f"{text}: --coco needs a file to write whose name ends in .json")
        self._check()
        self._writer = CocoWriter()
        self._names = iter(distinct_names(items))

    def _check(self) -> None:
        file = self.location.afresh()
        if isinstance(file, Path):
            check_named_file(file, "--coco", force=self._force)
        content = None
        if file.is_file() and not self._force:
            with suppress(ValueError, RecursionError, OSError):
                content = json.loads(file.read_bytes())
        if is_labelme(content) or (is_coco(content) and not is_as_written(content)):
            raise SettingError(
                f"{file}: holds labels made or changed outside popout; --force replaces it"
            )

    def add(self, record: Record) -> None:
        """Takes a record for each item, in their order. A photo that failed is left out."""
        name = next(self._names)
        if record.error is None:
            self._writer.add(name, record.facts["size"], record.facts[COCO])

    def write(self) -> None:
        """Unless every photo failed, which is no reason to lose an earlier file."""
        if self._writer.images:
            self._check()
            output = Output(
                self.location, "anything" if self._force else "writable", follow_link=True
            )
            write_outputs([output], [self._writer.content()], ())
