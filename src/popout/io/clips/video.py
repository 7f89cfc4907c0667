"""Reading MP4, MOV, WebM and MKV with PyAV, as a player shows them."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from popout.arrays import UInt8Array
from popout.errors import InputError
from popout.io.clips.base import Clip, File, Frame, cut_off, damaged, undecodable
from popout.io.clips.containers import check_whole
from popout.io.clips.sound import audible
from popout.io.clips.video_colours import Colours, codec_threads
from popout.io.decode import reading, stream_of
from popout.io.limits import check_picture
from popout.io.metadata import Credit
from popout.io.signatures import Demuxer

# FFmpeg's own decoders of these two pass over the alpha.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
_DOLBY_VISION_ONLY = ("dvh1", "dvhe")
# Before version 19, PyAV refuses a file with a tag that is not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
_USUAL_RATE = 25
_NOT_THE_FILM = Disposition.attached_pic | Disposition.timed_thumbnails


class Video(Clip):
    """The first or default video track of a file."""

    def __init__(self, source: File, name: str, max_megapixels: float, demuxer: Demuxer) -> None:
        super().__init__(source, name, max_megapixels)
        self._demuxer = demuxer
        with reading(name):
            with stream_of(source) as file:
                blocks = check_whole(file, demuxer)
            with self.container() as container:
                self._read_header(container)
                self._count(container, blocks)
            with self.container() as container:
                self._read_first_frame(next(self._decoded(container)), container)

    @contextmanager
    def container(self) -> Iterator[InputContainer]:
        """FFmpeg gets the bytes, and no protocol by which it could open anything else."""
        limits = {"protocol_whitelist": "none", "format_whitelist": self._demuxer}
        with stream_of(self.source) as file:
            try:
                container = av.open(file, "r", self._demuxer, self._decoding(), limits, **_ANY_TAGS)
            except av.FFmpegError as error:
                raise damaged("its header cannot be read") from error
            with container:
                yield container

    def _decoding(self) -> dict[str, str]:
        # Decoders count the padding of their rows too, so the exact limit is checked elsewhere.
        most = min(2 * self.max_megapixels * 1e6 + 2**16, 2**31 - 1)
        return {"max_pixels": str(int(most))}

    def _read_header(self, container: InputContainer) -> None:
        tracks = [each for each in container.streams.video if not each.disposition & _NOT_THE_FILM]
        if not tracks:
            raise InputError("holds no video track")
        track = max(tracks, key=lambda each: bool(each.disposition & Disposition.default))
        coding = track.codec_context
        if coding is None:
            raise InputError("its video is in a codec that FFmpeg cannot decode")
        if coding.codec_tag in _DOLBY_VISION_ONLY:
            raise InputError(
                "is Dolby Vision with no HDR10 or HLG layer; export it as one of those"
            )
        if coding.width and coding.height:
            check_picture((coding.width, coding.height), self.max_megapixels)
        self._track = track.index
        self._end = (track.start_time or 0) + (track.duration or 0)
        self.time_base = _fraction(track.time_base)
        self.rate = _fraction(track.average_rate or track.guessed_rate or _USUAL_RATE)
        tags = _lower_cased(container.metadata)
        self.credit = Credit(
            *(tags.get(key, "").encode(errors="replace") for key in Credit._fields)
        )
        self.created = tags.get("creation_time")
        self._sounds, self._audible = len(container.streams.audio), len(audible(container))
        self._has_subtitles = bool(container.streams.subtitles)

    def losses(self, *, as_video: bool) -> list[str]:
        unknown_sound = as_video and self._audible < self._sounds
        losses = {
            "its HDR became standard dynamic range": self.colours.is_hdr,
            "its sound was left out, since an animation has none": self._sounds and not as_video,
            "a sound track in an unknown codec was left out": unknown_sound,
            "its subtitles were left out": self._has_subtitles,
        }
        return [loss for loss, happens in losses.items() if happens]

    def _count(self, container: InputContainer, blocks: Counter[int]) -> None:
        """Goes through the file without decoding, to find now what would stop the work later."""
        self.count = 0
        tracks = [container.streams[self._track], *container.streams.audio]
        listed = {track.index: len(track.index_entries) for track in tracks}
        found, stored = dict.fromkeys(listed, 0), dict.fromkeys(listed, 0)
        try:
            for packet in container.demux(*tracks):
                if packet.is_corrupt:
                    raise cut_off()
                found[packet.stream_index] += packet.pos is not None
                stored[packet.stream_index] += blocks.pop(packet.pos or 0, 0)
                if packet.size and packet.stream_index == self._track and not packet.is_discard:
                    self.count += 1
        except av.FFmpegError as error:
            raise damaged("a part of it cannot be read") from error
        if self._demuxer == "mov" and any(listed[each] and not found[each] for each in listed):
            raise InputError(
                "lacks the data of a track; popout does not follow links to other files"
            )
        if self._demuxer == "mov" and found[self._track] < listed[self._track]:
            raise damaged("its index lists frames that are not there")
        if found[self._track] < stored[self._track]:  # A bad block hides the rest of its cluster.
            raise damaged("frames are missing")
        if not self.count:
            raise InputError("holds no frames")

    def _read_first_frame(self, frame: av.VideoFrame, container: InputContainer) -> None:
        """Only a decoded frame tells the rotation and all about colour."""
        track = cast(av.VideoStream, container.streams[self._track])
        pixel_shape = float(track.sample_aspect_ratio or 1)
        # Stretched and never shrunk, so that no detail is lost.
        width = round(frame.width * max(pixel_shape, 1))
        height = round(frame.height / min(pixel_shape, 1))
        check_picture((width, height), self.max_megapixels)
        self._stored_size = width, height
        self._sideways, self._directions = _turn(frame)
        self.size = (height, width) if self._sideways else (width, height)
        self.colours = Colours(frame)
        self.may_have_alpha, self.profile = self.colours.has_alpha, self.colours.profile

    def _decoder(self, track: av.VideoStream) -> av.VideoCodecContext:
        decoder = track.codec_context
        has_alpha = _lower_cased(track.metadata).get("alpha_mode") == "1"
        if has_alpha and decoder.name in _ALPHA_DECODERS:
            decoder = cast(Any, av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r"))
        # Told to stop at any flaw, H.264's would refuse a video that was trimmed without encoding.
        # It marks the frames that it patched up instead, unless its threads share a frame.
        strictness = {} if decoder.name == "h264" else {"err_detect": "explode"}
        decoder.options = {**self._decoding(), **strictness}
        decoder.thread_count, decoder.thread_type = codec_threads(), cast(Any, "FRAME")
        return decoder

    def _decoded(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        track = cast(av.VideoStream, container.streams[self._track])
        decoder, shown = self._decoder(track), 0
        timeline = _Timeline() if decoder.name == "h264" else None
        try:
            for packet in container.demux(track):
                if not packet.size and packet.pos is not None:  # It would end the decoding.
                    continue
                if timeline and packet.pts is not None and not packet.is_discard:
                    timeline.expect(packet.pts)
                for frame in decoder.decode(packet):
                    if frame.is_corrupt:
                        raise undecodable(shown)
                    if timeline:
                        timeline.place(frame, is_first=not shown)
                    shown += 1
                    yield frame
        except av.FFmpegError as error:
            raise undecodable(shown) from error
        if not shown or (timeline and timeline.lacks_frames()):
            raise damaged("frames are missing")

    def _frames(self, rough: bool) -> Generator[Frame, None, None]:
        reformatter, tick = VideoReformatter(), self.time_base
        with self.container() as container:
            decoded = self._decoded(container)
            frame: av.VideoFrame | None = next(decoded)
            start, length = (frame and frame.pts) or 0, max(1, round(1 / (self.rate * tick)))
            while frame is not None:
                following = next(decoded, None)
                if following is not None and following.pts is not None:
                    length = max(1, following.pts - start)
                else:
                    length = frame.duration or length
                    if start < self._end:  # Reordered frames of uneven length swap their durations.
                        length = min(length, self._end - start)
                pixels = self.colours.rgb(frame, self._stored_size, reformatter, rough=rough)
                yield Frame(self._upright(pixels), float(start * tick), float(length * tick))
                frame, start = following, start + length

    def _upright(self, pixels: UInt8Array) -> UInt8Array:
        pixels = np.asarray(cv2.transpose(pixels)) if self._sideways else pixels
        flip = {(-1, 1): 1, (1, -1): 0, (-1, -1): -1}.get(self._directions)
        return np.ascontiguousarray(pixels if flip is None else cv2.flip(pixels, flip))


class _Timeline:
    """Gives H.264's frames their packets' times in order, and so finds any that were dropped.

    A file that was repacked from AVI has the times in the order of decoding, not of showing.
    """

    def __init__(self) -> None:
        self._times: list[int] = []
        self._is_interlaced = False

    def expect(self, time: int) -> None:
        insort(self._times, time)

    def place(self, frame: av.VideoFrame, *, is_first: bool) -> None:
        # A trimmed video starts with frames that cannot be shown, and each field of an interlaced
        # frame may have a packet of its own.
        self._is_interlaced |= frame.interlaced_frame
        if is_first or self._is_interlaced:
            del self._times[: bisect_left(self._times, frame.pts or 0)]
        if self._times:
            frame.pts = self._times.pop(0)

    def lacks_frames(self) -> bool:
        return bool(self._times) and not self._is_interlaced


def _lower_cased(tags: dict[str, str]) -> dict[str, str]:
    return {key.lower(): text for key, text in tags.items()}


def _fraction(ratio: Any) -> Fraction:  # noqa: ANN401
    """PyAV has a type of its own from version 19 on."""
    return Fraction(ratio.numerator, ratio.denominator)


def _turn(frame: av.VideoFrame) -> tuple[bool, tuple[int, int]]:
    """Whether rows become columns, and then the direction across and down: 1, or -1 if reversed."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = (
        np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
    )
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)
    return sideways, (-1 if across < 0 else 1, -1 if down < 0 else 1)
