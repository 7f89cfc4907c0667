"""What a batch prints: records on standard output, errors and a summary on standard error."""

import json
import sys
from collections import Counter

from popout.batch.jobs import Record
from popout.cli.terminal import complain, say
from popout.io.text import printable
from popout.result import DOUBTFUL_BELOW

_MOST_NAMED = 20


class Report:
    """Prints each record as it comes, and keeps only what the summary needs."""

    def __init__(self, total: int, *, as_json: bool, boxes: bool) -> None:
        self._total, self._as_json, self._boxes = total, as_json, boxes
        self._counts: Counter[str] = Counter()
        self._failures: list[str] = []
        self._doubtful_count = 0
        self._most_doubtful: list[tuple[float, str]] = []
        if as_json:
            print("[")

    @property
    def failed(self) -> bool:
        return bool(self._counts["failed"])

    def add(self, record: Record) -> None:
        self._print(record)
        self._counts[record.status] += 1
        if record.error is not None:
            complain(record.error)
            self._failures = [*self._failures, record.input][:_MOST_NAMED]
        elif record.facts["confidence"] < DOUBTFUL_BELOW:
            self._doubtful_count += 1
            doubt = (record.facts["confidence"], record.input)
            self._most_doubtful = sorted([*self._most_doubtful, doubt])[:_MOST_NAMED]

    def _print(self, record: Record) -> None:
        if record.picture is not None:
            sys.stdout.buffer.write(record.picture)
        elif self._as_json:
            # The comma leads, so that the list is whole wherever the batch stops.
            print("," if self._counts else " ", json.dumps(record.as_json()))
        elif self._boxes:
            for crop in record.facts.get("crops", ()):
                print(printable(record.input), crop["aspect"] or "tight", *crop["box"], sep="\t")
        sys.stdout.flush()

    def close(self) -> None:
        if self._as_json:
            print("]")
        if self._total > 1:
            counts = {**self._counts, "not reached": self._total - self._counts.total()}
            told = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
            say(f"{self._total} photos: {told}")
            _list("Failed", self._failures, self._counts["failed"])
        doubts = [
            f"{name} ({f'confidence {confidence:.2f}' if confidence else 'no clear subject'})"
            for confidence, name in self._most_doubtful
        ]
        _list("Doubtful, worth a look", doubts, self._doubtful_count)


def _list(heading: str, lines: list[str], count: int) -> None:
    if lines:
        say(f"{heading}:")
    for line in lines:
        say(f"  {line}")
    if count > len(lines):
        say(f"  and {count - len(lines)} more; --json lists all")
