"""What an output folder remembers of finished jobs, so that a second run can skip them."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from os.path import realpath

from popout.batch.jobs import Job, Record, Task
from popout.batch.journal import FILE_NAME, journal_in
from popout.io.folders import Stamp, entries, is_folder, name_within, stamp
from popout.io.urls import Place, Url

_ONLY_OUTPUTS = b"This folder was made for popout's outputs.\n"
_KEY_LENGTH = 24


def holds_only_outputs(folder: Place) -> bool:
    """Whether the folder was new or empty when popout first wrote to it."""
    return journal_in(folder).first_bytes(len(_ONLY_OUTPUTS)) == _ONLY_OUTPUTS


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:_KEY_LENGTH].encode()


def _state(file: Place) -> object:
    return file.identity() if isinstance(file, Url) else realpath(file), stamp(file)


class Ledger:
    """A line for each finished job: digests of the job and of each output, and then its facts.

    Lines are only added, so a killed run spoils at most its last one. No path is stored.
    """

    def __init__(self, folder: Place, task: Task) -> None:
        self._folder = folder
        self._journal = journal_in(folder)
        self._settings = _digest(version("popout"), task, [*map(_state, task.files())])
        self._offsets: dict[bytes, int] = {}
        self._torn = False
        with self._journal.earlier() as file:
            offset = 0
            for line in file:
                keys = line.partition(b"{")[0]
                self._offsets.update(dict.fromkeys(keys.split(), offset + len(keys)))
                offset += len(line)
                self._torn = not line.endswith(b"\n")

    def begin(self) -> None:
        """Call before the first job, so that even a killed run leaves its folder marked."""
        found = entries(self._folder) if is_folder(self._folder) else ()
        empty = all(name == FILE_NAME for name, _ in found) and not self._journal.first_bytes(1)
        self._journal.begin(_ONLY_OUTPUTS if empty else b"\n" * self._torn)

    def close(self) -> None:
        self._journal.flush()

    def inputs_of(self, job: Job) -> bytes:
        """A digest to take before the job runs, since its inputs may change meanwhile."""
        states = [each if isinstance(each, bytes) else _state(each) for each in job.sources]
        return _digest(self._settings, states)

    def _output_key(self, path: Place, stamp: Stamp | None) -> bytes:
        # Without the time of the last status change, which a mere chmod moves.
        return _digest(name_within(self._folder, path).as_posix(), (stamp or ())[:2])

    def _keys(self, inputs: bytes, job: Job, stamps: Iterable[Stamp | None]) -> list[bytes]:
        outputs = [*map(self._output_key, job.outputs or (), stamps)]
        return [_digest(inputs, outputs), *outputs]

    def wrote(self, path: Place) -> bool:
        """Whether the file is an earlier run's output, unchanged since."""
        return self._output_key(path, stamp(path)) in self._offsets

    def finished(self, inputs: bytes, job: Job) -> Record | None:
        """The job's record, if its outputs are still those that these inputs gave."""
        offset = self._offsets.get(self._keys(inputs, job, map(stamp, job.outputs or ()))[0])
        if offset is None:
            return None
        with self._journal.earlier() as file:
            file.seek(offset)
            line = file.readline()
        try:
            return Record(job.name, "skipped", job.outputs or (), json.loads(line))
        except ValueError:
            return None

    def add(self, inputs: bytes, job: Job, record: Record) -> None:
        keys = self._keys(inputs, job, record.stamps)
        self._journal.append(b" ".join([*keys, json.dumps(record.facts).encode()]) + b"\n")
