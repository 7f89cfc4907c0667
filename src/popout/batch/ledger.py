"""What an output folder remembers of finished jobs, so that a second run can skip them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

from popout.batch.jobs import Job, Record, Task
from popout.errors import PopoutError
from popout.io.folders import stamp

FILE_NAME = ".popout-ledger"
_ONLY_OUTPUTS = b"This folder was made for popout's outputs.\n"
_KEY_LENGTH = 24


def holds_only_outputs(folder: Path) -> bool:
    """Whether the folder was new or empty when popout first wrote to it."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            return file.read(len(_ONLY_OUTPUTS)) == _ONLY_OUTPUTS
    except OSError:
        return False


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:_KEY_LENGTH].encode()


class Ledger:
    """A line for each finished job: digests of the job and of each output, and then its facts.

    Lines are only added, so a killed run spoils at most its last one. No path is stored.
    """

    def __init__(self, folder: Path, task: Task) -> None:
        self._folder = folder
        self._settings = _digest(version("popout"), task, [stamp(path) for path in task.files()])
        self._offsets: dict[bytes, int] = {}
        self._torn = False
        if stamp(folder / FILE_NAME):
            with self._opened("rb") as file:
                offset = 0
                for line in file:
                    keys = line.partition(b"{")[0]
                    self._offsets.update(dict.fromkeys(keys.split(), offset + len(keys)))
                    offset += len(line)
                    self._torn = not line.endswith(b"\n")

    @contextmanager
    def _opened(self, mode: str) -> Iterator[IO[bytes]]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / FILE_NAME).open(mode) as file:
                yield file
        except OSError as error:
            raise PopoutError(f"{self._folder}: cannot be written: {error.strerror}") from error

    def begin(self) -> None:
        """Call before the first job, so that even a killed run leaves its folder marked."""
        with self._opened("ab") as file:
            if not file.tell() and all(path.name == FILE_NAME for path in self._folder.iterdir()):
                file.write(_ONLY_OUTPUTS)
            elif self._torn:
                file.write(b"\n")

    def inputs_of(self, job: Job) -> bytes:
        """A digest to take before the job runs, since its inputs may change meanwhile."""
        states = [
            (os.path.realpath(source), stamp(source)) if isinstance(source, Path) else source
            for source in job.sources
        ]
        return _digest(self._settings, states)

    def _output_key(self, path: Path) -> bytes:
        # Without the time of the last status change, which a mere chmod moves.
        return _digest(path.relative_to(self._folder).as_posix(), (stamp(path) or ())[:2])

    def _keys(self, inputs: bytes, job: Job) -> list[bytes]:
        outputs = [self._output_key(path) for path in job.outputs or ()]
        return [_digest(inputs, outputs), *outputs]

    def wrote(self, path: Path) -> bool:
        """Whether the file is an earlier run's output, unchanged since."""
        return self._output_key(path) in self._offsets

    def finished(self, inputs: bytes, job: Job) -> Record | None:
        """The job's record, if its outputs are still those that these inputs gave."""
        offset = self._offsets.get(self._keys(inputs, job)[0])
        if offset is None:
            return None
        with self._opened("rb") as file:
            file.seek(offset)
            line = file.readline()
        try:
            return Record(job.name, "skipped", job.outputs or (), json.loads(line))
        except ValueError:
            return None

    def add(self, inputs: bytes, job: Job, record: Record) -> None:
        line = b" ".join([*self._keys(inputs, job), json.dumps(record.facts).encode()])
        with self._opened("ab") as file:
            file.write(line + b"\n")
