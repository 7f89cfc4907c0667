"""Carrying a video's sound tracks into another file."""

from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer, OutputContainer

from popout.io.clips.base import damaged

_IN_MP4 = ("aac", "mp3", "ac3", "eac3", "alac")
# How the names start of the codecs that players expect in each format. FFmpeg would write more.
_PLAYABLE = {
    "mp4": _IN_MP4,
    "mov": (*_IN_MP4, "pcm_s", "pcm_f"),
    "webm": ("opus", "vorbis"),
    "mkv": (*_IN_MP4, "opus", "vorbis", "flac", "dts", "truehd", "pcm_s", "pcm_f32le"),
}
_LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}
_RATE = 48_000
_BITS_A_CHANNEL = {"aac": 96_000, "libopus": 64_000}
_TRACK_TAGS = ("language", "title")


def audible(container: InputContainer) -> list[av.AudioStream]:
    """The sound tracks that FFmpeg knows the codec of, which an iPhone's spatial one is not."""
    return [track for track in container.streams.audio if track.codec_context is not None]


class Sound:
    """Each track is copied as it is if the format can hold it, and else encoded again."""

    def __init__(self, source: InputContainer, output: OutputContainer, format: str) -> None:
        self._output = output
        self._copied: set[int] = set()
        self._tracks: dict[int, Any] = {}
        tracks = audible(source)
        for track in tracks:
            if track.codec_context.codec.canonical_name.startswith(_PLAYABLE[format]):
                self._copied.add(track.index)
                new = output.add_stream_from_template(track)
            else:
                new = _encoded_track(track, output, "libopus" if format == "webm" else "aac")
            new.metadata.update({k: v for k, v in track.metadata.items() if k in _TRACK_TAGS})
            new.disposition = track.disposition
            self._tracks[track.index] = new
        self._packets: Iterator[Any] = source.demux(*tracks) if tracks else iter(())
        self._time = -float("inf")

    def write_until(self, time: float) -> None:
        """Call it with each frame's time, so that sound and pictures lie side by side."""
        while self._time <= time and (packet := next(self._packets, None)) is not None:
            index = packet.stream.index
            if packet.pts is not None:
                self._time = float(packet.pts * packet.time_base)
            if index not in self._copied:
                for samples in _decoded(packet):
                    self._output.mux(self._tracks[index].encode(samples))
            elif packet.size:
                packet.stream = self._tracks[index]
                self._output.mux(packet)

    def finish(self) -> None:
        self.write_until(float("inf"))
        for index in sorted(self._tracks.keys() - self._copied):
            self._output.mux(self._tracks[index].encode(None))


def _encoded_track(track: av.AudioStream, output: OutputContainer, codec: str) -> Any:  # noqa: ANN401
    channels = track.codec_context.channels
    channels = channels if channels in _LAYOUTS else 2
    bit_rate = channels * _BITS_A_CHANNEL[codec]
    return output.add_stream(codec, _RATE, layout=_LAYOUTS[channels], bit_rate=bit_rate)


def _decoded(packet: "av.Packet[av.AudioStream]") -> list[av.AudioFrame]:
    try:
        return packet.decode()
    except av.FFmpegError as error:
        raise damaged("its sound cannot be decoded") from error
