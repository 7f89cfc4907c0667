"""Photos that clients ask the server to keep, so that each is uploaded and analysed only once."""

import asyncio
import gc
import secrets
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context
from dataclasses import fields
from functools import partial

import numpy as np
from fastapi import HTTPException

from popout.result import Subject
from popout.tasks import Task

MOST_PHOTOS = 256
IDLE_SECONDS = 15 * 60
# Enough for a prior beside its refined map, and for a step of undo.
_MOST_RESULTS = 3
# What `Task.chosen` reads. A change of any other option that all tasks have means a new detection.
_CHOICE = ("at", "box", "add", "remove", "strokes", "keep")


class KeptPhoto:
    """An upload with its latest results. Threads may share it."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._lock = threading.Lock()
        self._detected: dict[Hashable, Subject] = {}
        self._chosen: dict[Hashable, Subject] = {}

    def drop_a_result(self) -> bool:
        """The oldest choice, or else the oldest analysis. False if there is neither."""
        results = self._chosen or self._detected
        # Without the lock, for which the event loop must not wait.
        return any(results.pop(key, None) for key in list(results))

    def subject(self, task: Task, maps: Sequence[bytes]) -> Subject:
        """The same as the task would find in a fresh upload."""
        finding = {each.name: getattr(task, each.name) for each in fields(Task)}
        del finding["format"], finding["quality"]
        choice = tuple(map(finding.pop, _CHOICE))
        detection = (*finding.values(), *maps)

        def detect() -> Subject:
            detected = task.detected([self.content, *maps], threads=1)
            # Under the lock, or each of several requests would make it.
            _ = detected.segmentation.working_map
            return detected

        with self._lock:
            detected = _remembered(self._detected, detection, detect)
            return _remembered(self._chosen, (detection, choice), lambda: task.chosen(detected))


def _remembered(
    results: dict[Hashable, Subject], key: Hashable, make: Callable[[], Subject]
) -> Subject:
    results[key] = result = results.pop(key, None) or make()
    for oldest in list(results)[:-_MOST_RESULTS]:
        results.pop(oldest, None)
    return result


class PhotoCache:
    """Bounded in bytes, entries and age. Used from the event loop alone, so it needs no lock.

    Only its token leads to a photo. Two uploads of one file share nothing, or the time of an answer
    would tell what others have sent.
    """

    def __init__(self, megabytes: float) -> None:
        self._most_bytes = megabytes * 1e6
        self._photos: dict[str, KeptPhoto] = {}  # The least recently used comes first.
        self._bytes: dict[str, int] = {}
        self._expiries: dict[str, asyncio.TimerHandle] = {}

    def keep(self, content: bytes) -> str:
        token, photo = secrets.token_urlsafe(32), KeptPhoto(content)
        if held_bytes(photo) > self._most_bytes:
            limit = f"{self._most_bytes / 1e6:g} megabytes"
            raise HTTPException(413, f"file: larger than the {limit} that are kept of all photos")
        self._store(token, photo)
        return token

    @contextmanager
    def using(self, token: str) -> Iterator[KeptPhoto]:
        if (photo := self._photos.get(token)) is None:
            raise HTTPException(410, "no photo is kept under that token; upload it again")
        self._store(token, photo)
        try:
            yield photo
        finally:
            if token in self._photos:
                self._store(token, photo)

    def forget(self, token: str) -> None:
        if self._photos.pop(token, None):
            del self._bytes[token]
            self._expiries.pop(token).cancel()

    def _store(self, token: str, photo: KeptPhoto) -> None:
        self.forget(token)
        size = held_bytes(photo)
        while size > self._most_bytes and photo.drop_a_result():
            size = held_bytes(photo)
        while self._photos and not self._has_room(size):
            self.forget(next(iter(self._photos)))
        self._photos[token], self._bytes[token] = photo, size
        # In a context of its own, since the request's would keep the request alive.
        self._expiries[token] = asyncio.get_running_loop().call_later(
            IDLE_SECONDS, self.forget, token, context=Context()
        )

    def _has_room(self, size: int) -> bool:
        fits = sum(self._bytes.values()) + size <= self._most_bytes
        return fits and len(self._photos) < MOST_PHOTOS


def held_bytes(root: object) -> int:
    """The size of the arrays and files within popout's own objects, each counted once.

    It follows no function or method, since those lead to models, which all photos share.
    """
    total, seen, waiting = 0, set(), [root]
    while waiting:
        each = waiting.pop()
        while isinstance(each, np.ndarray) and isinstance(each.base, np.ndarray):
            each = each.base
        if id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, np.ndarray):
            total += each.nbytes
        elif isinstance(each, bytes):
            total += len(each)
        elif isinstance(each, dict | list | tuple | partial) or _is_ours(each):
            waiting += gc.get_referents(each)
    return total


def _is_ours(thing: object) -> bool:
    return type(thing).__module__.startswith("popout.")
