"""Making and inspecting small clips, with PyAV and Pillow alone."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageSequence

from popout.io.clips import open_clip

RED, GREEN = (205, 50, 40), (70, 125, 80)


def rolling(count=6, size=(96, 64), step=6):
    """Frames of a red disc that rolls to the right over green, and its mask in each."""
    rows, columns = np.mgrid[: size[1], : size[0]]
    masks = [np.hypot(rows - size[1] // 2, columns - 24 - step * n) < 14 for n in range(count)]
    return [np.where(mask[..., None], RED, GREEN).astype(np.uint8) for mask in masks], masks


def animation(frames, format="GIF", **options):
    first, *others = (Image.fromarray(f) if isinstance(f, np.ndarray) else f for f in frames)
    file = io.BytesIO()
    first.save(file, format, save_all=True, append_images=others, **options)
    return file.getvalue()


def endless_gif():
    """So long that only a test which stops it ends in time."""
    content = animation(rolling(4)[0], duration=40)
    return content[:-1] + content[content.index(b"!\xf9\4") : -1] * 10_000 + b";"


def video(
    path,
    frames,
    *,
    times=None,
    codec="libx264",
    pixels="yuv420p",
    sounds=(),
    muxing=None,
    tags=None,
    prepare=lambda track: None,
):
    """`times` are in milliseconds, and end with that at which the last frame does."""
    times = times or [40 * number for number in range(len(frames) + 1)]
    tick = Fraction(1, 1000)
    with av.open(str(path), "w", container_options=muxing) as file:
        file.metadata.update(tags or {})
        speed = {"bf": "0"} if codec == "libx264" else {"cpu-used": "8"}
        track = file.add_stream(codec, 25, {"crf": "6", **speed})
        coding = track.codec_context
        coding.height, coding.width = frames[0].shape[:2]
        coding.pix_fmt, coding.time_base, track.time_base = pixels, tick, tick
        coding.thread_count = 1
        prepare(track)
        voices = [file.add_stream(name, 48000, layout="stereo") for name in sounds]
        for number, voice in enumerate(voices):
            voice.metadata["language"] = ("eng", "fra")[number]
        for frame, time in zip([*frames, None], times, strict=True):
            if isinstance(frame, np.ndarray):
                layout = "rgba" if frame.shape[2] == 4 else "rgb24"
                frame = av.VideoFrame.from_ndarray(frame, layout).reformat(
                    format=pixels,
                    dst_colorspace={1: "itu709", 9: "bt2020"}.get(coding.colorspace, "itu601"),
                    dst_color_range=coding.color_range or 1,
                )
                frame.pts, frame.time_base = time, tick
            for packet in track.encode(frame):
                start = round(packet.pts * packet.time_base * 1000)
                packet.duration = times[times.index(start) + 1] - start
                file.mux(packet)
        for number, voice in enumerate(voices, 1):
            seconds = np.arange(48 * (times[-1] - times[0])) / 48000
            tone = np.tile(np.sin(2 * np.pi * 440 * number * seconds) / 2, (2, 1))
            samples = av.AudioFrame.from_ndarray(tone.astype(np.float32), "fltp", "stereo")
            samples.rate, samples.pts, samples.time_base = 48000, 48 * times[0], Fraction(1, 48000)
            file.mux([*voice.encode(samples), *voice.encode(None)])
    return path


def frames_of(source):
    with open_clip(source) as clip:
        return [*clip.frames()]


def pillow_frames(source, mode="RGBA"):
    """The pixels and milliseconds of each frame, by a reader that is not ours."""
    with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
        return [
            (np.array(frame.convert(mode)), frame.info.get("duration"))
            for frame in ImageSequence.Iterator(image)
        ]


def heard(path):
    """Each sound track's codec, language, start, length and pitch."""
    found = []
    for index in range(2):
        with av.open(str(path)) as file:
            for track in file.streams.audio[index : index + 1]:
                mono = av.AudioResampler("flt", "mono", 48000)
                parts = [part for frame in file.decode(track) for part in mono.resample(frame)]
                wave = np.concatenate([part.to_ndarray()[0] for part in parts])
                pitch = np.abs(np.fft.rfft(wave, 48000)).argmax()
                codec = track.codec_context.codec.canonical_name
                found.append((codec, track.language, parts[0].time, len(wave) / 48000, pitch))
    return found


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float))
