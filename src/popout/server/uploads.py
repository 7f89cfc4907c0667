"""Limits on what a request uploads, applied while it arrives."""

import asyncio
import re
from contextlib import suppress

from fastapi import HTTPException
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.types import Message, Receive

from popout.errors import TooLargeError
from popout.io.decode import NamedBytes, check_header
from popout.server.connections import Pace
from popout.server.settings import Settings

_LINGER_SECONDS = 5
_LONGEST_HEADER = 1 << 20
# The form's parser keeps text, and the first megabyte of each file, in memory.
_MOST_FILES = 8
_MOST_TEXT_BYTES = 1 << 18


class LimitedUpload:
    """Takes the place of a request's `receive`, and ends the upload once it breaks a limit."""

    def __init__(self, receive: Receive, settings: Settings, pace: Pace) -> None:
        self._receive, self._settings, self._pace = receive, settings, pace
        self._received, self._whole = 0, False

    def announce(self, headers: Headers) -> None:
        """Refuses what the headers already show to be wrong. Call before receiving."""
        self._check_bytes(int(headers.get("content-length", 0)))
        kind, options = parse_options_header(headers.get("content-type"))
        if kind.lower() != b"multipart/form-data":
            raise HTTPException(415, "send multipart/form-data, with the photo as the field 'file'")
        try:
            self._parts = _Parts(options.get(b"boundary", b""))
        except FormParserError as error:
            raise HTTPException(400, str(error)) from error

    async def __call__(self) -> Message:
        if self._whole:
            return await self._receive()
        try:
            message = await self._pace.wait(self._receive())
        except TimeoutError:
            raise HTTPException(
                408, "the upload stalled, or was slow while others waited", {"Connection": "close"}
            ) from None
        chunk, self._whole = message.get("body", b""), not message.get("more_body")
        self._pace.moved(len(chunk))
        self._received += len(chunk)
        self._check_bytes(self._received)
        self._parts.follow(chunk)
        if not self._whole:
            await self._check_pixels()
        return message

    async def discard_rest(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self._whole:
                    self._whole = not (await self._receive()).get("more_body")

    def _check_bytes(self, count: int) -> None:
        limit = self._settings.max_megabytes
        if count > limit * 1e6:
            raise HTTPException(413, f"the upload is larger than the limit of {limit:g} megabytes")

    async def _check_pixels(self) -> None:
        if start := self._parts.unjudged_start():
            try:
                if await asyncio.to_thread(check_header, start, self._settings.max_megapixels):
                    self._parts.judged = True
            except TooLargeError as error:
                raise HTTPException(413, str(error)) from error


class _Parts:
    """Follows a multipart body, and keeps the start of the part that is arriving."""

    def __init__(self, boundary: bytes) -> None:
        self._files, self._text_bytes = 0, 0
        self._begin()
        self._parser = MultipartParser(
            boundary,
            {
                "on_part_begin": self._begin,
                "on_header_value": self._note,
                "on_headers_finished": self._classify,
                "on_part_data": self._add,
            },
        )

    def _begin(self) -> None:
        self._headers, self._start = bytearray(), bytearray()
        self._length_tried, self._is_file, self.judged = 0, False, False

    def _note(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end]
        self._text_bytes += end - start

    def _classify(self) -> None:
        self._is_file = b"filename" in self._headers
        self._files += self._is_file

    def _add(self, data: bytes, start: int, end: int) -> None:
        if not self._is_file:
            self._text_bytes += end - start
        elif not self.judged and len(self._start) < _LONGEST_HEADER:
            self._start += data[start:end]

    def follow(self, chunk: bytes) -> None:
        with suppress(FormParserError):  # The form's own parser reports it.
            self._parser.write(chunk)
        if self._files > _MOST_FILES:
            raise HTTPException(400, "too many files; a request takes one photo")
        if self._text_bytes > _MOST_TEXT_BYTES:
            raise HTTPException(400, "a text field is too long; a picture must be an uploaded file")

    def unjudged_start(self) -> bytes:
        """The start of the latest part, each time that it has doubled."""
        if self.judged or len(self._start) < 2 * self._length_tried:
            return b""
        self._length_tried = len(self._start)
        field = re.search(rb'\bname="?(\w{1,20})', self._headers)
        return NamedBytes.of(field[1].decode() if field else "upload", bytes(self._start))
