"""What a batch prints: records on standard output, errors and a summary on standard error."""

import json
import sys
from bisect import insort
from collections import Counter
from collections.abc import Sequence

from popout.batch.jobs import Record
from popout.cli.terminal import complain, say
from popout.io.folders import Omission
from popout.io.text import printable
from popout.outputs.confidence import DOUBTFUL_BELOW

_MOST_NAMED = 20


class _Section:
    """A list in the summary. It keeps only the lines that come first, by rank and then as added."""

    def __init__(self, heading: str, hint: str = "; --json lists all") -> None:
        self._heading, self._hint = heading, hint
        self._lines: list[tuple[float, int, str]] = []
        self._count = 0

    def add(self, line: str, rank: float = 0) -> None:
        self._count += 1
        insort(self._lines, (rank, self._count, line))
        del self._lines[_MOST_NAMED:]

    def show(self) -> None:
        if self._lines:
            say(f"{self._heading}:")
        for *_, line in self._lines:
            say(f"  {line}")
        if self._count > len(self._lines):
            say(f"  and {self._count - len(self._lines)} more{self._hint}")


class Report:
    """Prints each record as it comes, and keeps only what the summary needs."""

    def __init__(
        self, total: int, omissions: Sequence[Omission], *, as_json: bool, boxes: bool
    ) -> None:
        self._total, self._as_json, self._boxes = total, as_json, boxes
        self._counts: Counter[str] = Counter()
        self._failures = _Section("Failed")
        self._left_out = _Section("Left out", hint="")
        self._animated = _Section("Only the first frame or page was used")
        self._warned = _Section("Warnings")
        self._doubtful = _Section("Doubtful, worth a look")
        for path, cause, is_failure in omissions:
            self._left_out.add(f"{path} ({cause})", rank=not is_failure)
        self.failed = any(omission.is_failure for omission in omissions)
        if as_json:
            print("[")

    def add(self, record: Record) -> None:
        self._print(record)
        self._counts[record.status] += 1
        if record.error is not None:
            self.failed = True
            complain(record.error)
            self._failures.add(record.input)
            return
        if (frames := record.facts.get("frames")) and "times" not in record.facts:
            self._animated.add(f"{record.input} (of {frames})")
        if warnings := record.facts.get("warnings"):
            losses = [crop["lost"] for crop in record.facts.get("crops", ())]
            worst = max((len(lost["faces"]) + lost["share"] for lost in losses), default=0)
            self._warned.add(f"{record.input} ({'; '.join(warnings)})", rank=-worst)
        if (confidence := record.facts.get("confidence", 1)) < DOUBTFUL_BELOW:
            shown = min(confidence, DOUBTFUL_BELOW - 0.01)  # Not rounded up to the very limit.
            doubt = f"confidence {shown:.2f}" if confidence else "no clear subject"
            self._doubtful.add(f"{record.input} ({doubt})", rank=confidence)

    def _print(self, record: Record) -> None:
        if record.picture is not None:
            sys.stdout.buffer.write(record.picture)
        elif self._as_json:
            # The comma leads, so that the list is whole wherever the batch stops.
            print("," if self._counts else " ", json.dumps(record.as_json()))
        elif self._boxes:
            for crop in record.facts.get("crops", ()):
                start = printable(record.input), crop["aspect"] or "tight"
                if "boxes" not in crop:
                    print(*start, *crop["box"], sep="\t")
                for box, time in zip(
                    crop.get("boxes", ()), record.facts.get("times", ()), strict=True
                ):
                    print(*start, *box, time, sep="\t")
        sys.stdout.flush()

    def close(self) -> None:
        if self._as_json:
            print("]")
        if self._total > 1:
            counts = {**self._counts, "not reached": self._total - self._counts.total()}
            told = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
            say(f"{self._total} photos: {told}")
            self._failures.show()
        for section in (self._left_out, self._animated, self._warned, self._doubtful):
            section.show()
