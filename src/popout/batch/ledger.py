"""What an output folder remembers: which bytes popout wrote there, from which photo and how."""

import io
import json
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from typing import IO, Any

from popout.batch import first_ledger
from popout.batch.fingerprints import digest, installation
from popout.batch.jobs import Job, Record
from popout.io.output_formats import VIDEO_SUFFIXES
from popout.storage.entries import Stamp
from popout.storage.local import not_written
from popout.storage.location import Location, name_within
from popout.storage.writing import Output, Receipt
from popout.tasks import Task

FILE_NAME = ".popout-ledger"
_PIECES = ".popout-ledger-pieces"
_SECONDS_A_PIECE = 10


class _GrowingFile:
    """Lines in one file. Each is added in one write, so several runs can share the file."""

    def __init__(self, folder: Location) -> None:
        self._folder = folder

    @contextmanager
    def earlier(self) -> Iterator[IO[bytes]]:
        with self._opened("rb") if (self._folder / FILE_NAME).stamp() else io.BytesIO() as file:
            yield file

    def append(self, line: bytes) -> None:
        with self._opened("ab") as file:
            file.write(line)

    def flush(self) -> None:
        pass

    @contextmanager
    def _opened(self, mode: str) -> Iterator[IO[bytes]]:
        try:
            with open(str(self._folder / FILE_NAME), mode) as file:  # noqa: PTH123
                yield file
        except OSError as error:
            raise not_written(self._folder, error) from error


class _Pieces:
    """Lines in many files, for stores whose objects cannot grow."""

    def __init__(self, folder: Location) -> None:
        self._pieces = folder / _PIECES
        self._earlier = io.BytesIO()
        for entry in self._pieces.entries():
            self._earlier.write((self._pieces / entry.name).read_bytes())
        self._lines: list[bytes] = []
        self._flushed = time.monotonic()

    @contextmanager
    def earlier(self) -> Iterator[IO[bytes]]:
        self._earlier.seek(0)
        yield self._earlier

    def append(self, line: bytes) -> None:
        self._lines.append(line)
        if time.monotonic() - self._flushed > _SECONDS_A_PIECE:
            self.flush()

    def flush(self) -> None:
        lines, self._lines, self._flushed = self._lines, [], time.monotonic()
        if lines:
            (self._pieces / secrets.token_hex(8)).write(b"".join(lines))


class Ledger:
    """A line for each finished job: the digests by which it is found, and then JSON.

    Lines are only added, so a killed run spoils at most its last one. No path is stored.
    """

    def __init__(self, folder: Location) -> None:
        self._folder = folder
        self._lines = _GrowingFile(folder) if folder.can_append else _Pieces(folder)
        self._adding = threading.Lock()
        self._offsets: dict[str, tuple[int, ...]] = {}
        self._torn = False
        with self._lines.earlier() as file:
            offset = 0
            for line in file:
                keys = line.partition(b"{")[0]
                place = (offset + len(keys),)
                for key in keys.decode("latin-1").split():
                    self._offsets[key] = self._offsets.get(key, ()) + place
                offset += len(line)
                self._torn = not line.endswith(b"\n")

    def begin(self) -> None:
        """Call before the first job: a folder that cannot be written is one error, not many."""
        file = self._folder / FILE_NAME
        if file.stamp() is None:
            with suppress(FileExistsError):
                file.write(b"", replace=False)
        elif self._folder.can_append:
            self._lines.append(b"\n" * self._torn)

    def close(self) -> None:
        self._lines.flush()

    def _found(self, key: str) -> list[dict[str, Any]]:
        notes = []
        for offset in self._offsets.get(key, ()):
            with self._lines.earlier() as file, suppress(ValueError):
                file.seek(offset)
                notes.append(json.loads(file.readline()))
        return notes

    def _name(self, file: Location) -> str:
        return name_within(self._folder, file).as_posix()

    def _job_key(self, inputs: str, job: Job, stamps: Sequence[Stamp | None]) -> str:
        """Of the job's first files, one for each stamp."""
        # Without the time of the last status change, which a mere chmod moves.
        versions = [stamp and stamp[:2] for stamp in stamps]
        return digest(inputs, [*map(self._name, job.files[: len(stamps)])], versions)

    def _first_format_key(self, file: Location) -> str:
        return first_ledger.output_key(self._name(file), file.stamp())

    def _writings(self, file: Location) -> list[tuple[str, Stamp, list[str]]]:
        """The checksum, stamp and photo of all that was ever written under this name."""
        key = digest(self._name(file))
        return [
            (note["outputs"][key][0], tuple(note["outputs"][key][1]), note["photo"])
            for note in self._found(key)
        ]

    def knows(self, file: Location) -> bool:
        """Whether popout ever wrote under this name."""
        return digest(self._name(file)) in self._offsets

    def wrote(self, file: Location) -> bool:
        """Whether the file is an earlier run's output, unchanged since."""
        if self._first_format_key(file) in self._offsets:
            return True
        writings, version = self._writings(file), (file.stamp() or ())[:2]
        if version and any(stamp == version for _, stamp, _ in writings):
            return True
        sums = {checksum for checksum, _, _ in writings}
        return bool(sums) and file.checksum(large=file.suffix in VIDEO_SUFFIXES) in sums

    def finished(self, inputs: str, job: Job) -> Record | None:
        """The job's record, if its outputs are still those that these inputs gave."""
        stamps = [*takewhile(bool, (file.stamp() for file in job.files))]
        # A task that splits a photo may have written fewer files than it has names for.
        for count in range(len(stamps), 0, -1):
            if notes := self._found(self._job_key(inputs, job, stamps[:count])):
                return Record(job.name, "skipped", job.files[:count], notes[-1]["facts"])
        return None

    def with_receipts(self, job: Job) -> Job:
        """The job, knowing what was written before in its outputs' places."""
        outputs = [self._with_receipts(output, job) for output in job.outputs or ()]
        return replace(job, outputs=tuple(outputs))

    def _with_receipts(self, output: Output, job: Job) -> Output:
        file = output.location
        receipts = [Receipt(checksum, photo) for checksum, _, photo in self._writings(file)]
        if self._first_format_key(file) in self._offsets:
            keys = first_ledger.job_keys(job, [*map(self._first_format_key, job.files)])
            proven = any(key in self._offsets for key in keys)
            receipts.append(Receipt((file.stamp() or ())[:2], None if proven else ()))
        return replace(output, receipts=tuple(receipts))

    def add(self, inputs: str, job: Job, record: Record) -> None:
        """Safe to call from many threads."""
        outputs = {
            digest(self._name(file)): [checksum, (stamp or ())[:2]]
            for file, (checksum, stamp) in zip(record.outputs, record.written, strict=True)
        }
        stamps = [stamp for _, stamp in record.written]
        keys = [*outputs, *([self._job_key(inputs, job, stamps)] if all(stamps) else [])]
        note = {"facts": record.facts, "photo": record.photo_marks, "outputs": outputs}
        self._append(keys, note)

    def add_facts(self, inputs: str, job: Job, record: Record) -> None:
        """Notes more facts of a job that was finished before."""
        key = self._job_key(inputs, job, [file.stamp() for file in record.outputs])
        self._append([key], {"facts": record.facts})

    def _append(self, keys: Sequence[str], note: dict[str, Any]) -> None:
        with self._adding:
            self._lines.append(f"{' '.join(keys)} {json.dumps(note)}\n".encode())


def settings_digest(task: Task) -> str:
    """Of all that decides a job's outputs, besides its own photo."""
    unformatted = replace(task, format=None)  # The outputs' names tell the format.
    return digest(
        installation(), unformatted, [(file.address(), file.stamp()) for file in task.files()]
    )


def inputs_digest(settings: str, job: Job) -> str:
    """To be taken before the job runs, since its inputs may change meanwhile."""
    if not (drawn := job.labels and job.labels.annotation):
        return digest(settings, job.source_states())
    # Which of a file's shapes are taken also depends on other files, such as YOLO's class names.
    taken = drawn.photo_names, [instance.category for instance in drawn.instances]
    return digest(settings, job.source_states(), taken)
