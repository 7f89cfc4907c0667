"""Writing MP4, MOV, WebM and MKV with PyAV."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple, cast

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from PIL import Image

from popout.arrays import UInt8Array
from popout.errors import InputError
from popout.io.clips.base import Clip, Frame
from popout.io.clips.sound import Sound
from popout.io.clips.video import Video
from popout.io.clips.video_colours import EXACT_COLOURS, codec_threads
from popout.io.clips.writing import Writer
from popout.io.profiles import to_srgb

_MUXERS = {"mp4": "mp4", "mov": "mov", "webm": "webm", "mkv": "matroska"}
_LAYOUTS = {"L": "gray", "RGB": "rgb24", "RGBA": "rgba"}
_BT709_MATRIX = 1
_MILLISECOND = Fraction(1, 1000)
# Each codec's rate factor at these qualities.
_QUALITIES, _H264_FACTORS, _VP9_FACTORS = (1, 50, 90, 100), (45, 30, 18, 8), (63, 44, 24, 8)
_BLEED_SHRINKING, _BLEED_DEVIATION = 4, 2


class _Coding(NamedTuple):
    codec: str
    pixel_format: str
    options: dict[str, str]
    range: ColorRange = ColorRange.MPEG


def _coding(format: str, picture: Image.Image, quality: int) -> _Coding:
    """Grey pictures are masks or maps, and are stored without loss where players can show that."""
    mode = picture.mode
    h264, vp9 = (
        str(round(np.interp(quality, _QUALITIES, each))) for each in (_H264_FACTORS, _VP9_FACTORS)
    )
    if format == "mov" and mode == "RGBA":
        # The first encoder takes three times as long, but the second takes no odd width.
        codec = "prores_ks" if picture.width % 2 else "prores_aw"
        return _Coding(codec, "yuva444p10le", {"profile": "4"})
    if format in ("mp4", "mov") or (format == "mkv" and mode == "RGB"):
        # With B-frames, the last frames of an uneven clip would get the wrong durations.
        return _Coding("libx264", "yuv420p", {"crf": h264, "preset": "faster", "bf": "0"})
    options = {"b": "0", "deadline": "good", "cpu-used": "5", "row-mt": "1"}
    if mode == "L":
        return _Coding("libvpx-vp9", "yuv420p", options | {"lossless": "1"}, ColorRange.JPEG)
    return _Coding(
        "libvpx-vp9", "yuva420p" if mode == "RGBA" else "yuv420p", options | {"crf": vp9}
    )


class VideoWriter(Writer):
    """Upright, with the source's timestamps, sound, credit and colour, and no other tags."""

    def __init__(self, file: BinaryIO, format: str, clip: Clip, quality: int) -> None:
        super().__init__(file, format, clip, quality)
        self._video = clip if isinstance(clip, Video) else None
        self._tick = self._video.time_base if self._video else _MILLISECOND
        self._track: av.VideoStream | None = None
        self._sound: Sound | None = None
        self._durations: dict[int | None, int] = {}
        self._reformatter, self._sources = VideoReformatter(), ExitStack()
        self._failures: list[OSError] = []
        # With the index in front, a browser starts before it has the whole file.
        options = {"movflags": "+faststart"} if format in ("mp4", "mov") else {}
        self._output = av.open(
            _Handle(file, self._failures),
            "w",
            _MUXERS[format],
            container_options=options | {"fflags": "+bitexact"},
            io_open=lambda *_: _Handle(file, self._failures),
        )
        credit = clip.credit._asdict().items()
        self._output.metadata.update({k: v.decode(errors="replace") for k, v in credit if v})

    def _begin(self, picture: Image.Image, frame: Frame) -> av.VideoStream:
        self._coding = coding = _coding(self._format, picture, self._quality)
        rate = self._video.rate if self._video else Fraction(1 / frame.duration)
        track = cast(
            av.VideoStream,
            self._output.add_stream(coding.codec, rate.limit_denominator(10_000), coding.options),
        )
        # H.264 has no odd sizes in the sampling that all players take.
        self._padding = [side % 2 * (coding.codec == "libx264") for side in picture.size]
        encoder, track.time_base = track.codec_context, self._tick
        encoder.width, encoder.height = np.add(picture.size, self._padding).tolist()
        encoder.pix_fmt = coding.pixel_format
        encoder.time_base, encoder.thread_count = self._tick, codec_threads()
        encoder.thread_type = cast(Any, "AUTO")
        encoder.colorspace, encoder.color_range = _BT709_MATRIX, coding.range
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        if self._video and picture.mode != "L":
            colours = self._video.colours
            encoder.color_primaries, encoder.color_trc = colours.primaries, colours.transfer
        if coding.codec.startswith(
            "prores"
        ):  # It has no code for the other curves of standard range.
            encoder.color_trc = ColorTrc.BT709
        if self._video:
            source = self._sources.enter_context(self._video.container())
            self._sound = Sound(source, self._output, self._format)
        return track

    def add(self, picture: Image.Image, frame: Frame) -> None:
        with self._reported():
            self._track = self._track or self._begin(picture, frame)
            coded = self._converted(picture, self._track.codec_context)
            coded.pts, coded.time_base = round(frame.time / self._tick), self._tick
            self._durations[coded.pts] = max(1, round(frame.duration / self._tick))
            self._write(self._track, coded)
            if self._sound:
                self._sound.write_until(frame.time)

    def _converted(self, picture: Image.Image, encoder: av.VideoCodecContext) -> av.VideoFrame:
        values = np.array(picture)
        if self._clip.profile and not self._video and picture.mode != "L":
            values[..., :3] = to_srgb(np.ascontiguousarray(values[..., :3]), self._clip.profile)
        if self._coding.pixel_format == "yuva420p":
            _bleed(values)
        if any(self._padding):
            right, bottom = self._padding
            values = np.asarray(
                cv2.copyMakeBorder(values, 0, bottom, 0, right, cv2.BORDER_REPLICATE)
            )
        coded = self._reformatter.reformat(
            av.VideoFrame.from_ndarray(values, _LAYOUTS[picture.mode]),
            format=self._coding.pixel_format,
            dst_colorspace=Colorspace.ITU709,
            src_color_range=ColorRange.JPEG,
            dst_color_range=self._coding.range,
            interpolation=EXACT_COLOURS,
            threads=codec_threads(),
        )
        coded.color_primaries, coded.color_trc = encoder.color_primaries, encoder.color_trc
        return coded

    def _write(self, track: av.VideoStream, coded: av.VideoFrame | None) -> None:
        for packet in track.encode(coded):
            packet.duration = self._durations.pop(packet.pts, packet.duration)
            self._output.mux(packet)

    def finish(self) -> None:
        assert self._track is not None
        with self._reported():
            self._write(self._track, None)
            if self._sound:
                self._sound.finish()
            self._output.close()

    def close(self) -> None:
        with self._sources, suppress(av.FFmpegError):  # An earlier error is on its way.
            self._output.close()

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise InputError(f"cannot be written as {self._format}: {error.strerror}") from error
        finally:
            if self._failures:
                raise self._failures[0]


def _bleed(rgba: UInt8Array) -> None:
    """Gives clear pixels the subject's nearby colour, or lossy coding would darken its outline."""
    size = rgba.shape[1::-1]
    small_size = [-(-side // _BLEED_SHRINKING) for side in size]
    weighted = cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA)
    small = cv2.resize(weighted, small_size, interpolation=cv2.INTER_AREA).astype(np.float32)
    spread = cv2.GaussianBlur(small, (0, 0), _BLEED_DEVIATION)
    colours = cv2.convertScaleAbs(spread / (spread[..., 3:] + 0.5), alpha=255)
    colours[..., 3] = 0
    cv2.copyTo(cv2.resize(colours, size), (rgba[..., 3] == 0).view(np.uint8), rgba)


class _Handle:
    """A place of its own in a file. To put an MP4's index in front, FFmpeg reads while it writes.

    An error is only noted in `failures`, since PyAV would print each that follows the first.
    """

    def __init__(self, file: BinaryIO, failures: list[OSError]) -> None:
        self._file, self._failures, self._place = file, failures, 0

    def _at_its_place(self, action: Callable[[], object]) -> Any:  # noqa: ANN401
        try:
            self._file.seek(self._place)
            result = action()
            self._place = self._file.tell()
        except OSError as error:
            self._failures.append(error)
            return None
        return result

    def tell(self) -> int:
        return self._place

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at_its_place(lambda: self._file.seek(offset, whence))
        return self._place

    def read(self, count: int) -> bytes:
        return self._at_its_place(lambda: self._file.read(count)) or b""

    def write(self, content: bytes) -> None:
        self._at_its_place(lambda: self._file.write(content))
