"""Starting work a bounded way ahead of the one who takes the results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def prefetch(items: Iterable[Item], most: Callable[[], int]) -> Iterator[Item]:
    """The same items in the same order, with up to `most()` drawn before their turn.

    Where drawing an item submits a job, this keeps workers busy and stops results from piling up.
    """
    drawn: deque[Item] = deque()
    for item in items:
        drawn.append(item)
        while len(drawn) >= most():
            yield drawn.popleft()
    while drawn:
        yield drawn.popleft()
