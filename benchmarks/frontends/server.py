"""The server's throughput beside the folder command's, and how it bears a long, dirty load.

Run on an idle machine: python -m benchmarks.frontends.server throughput
and: python -m benchmarks.frontends.server soak
"""

import argparse
import io
import json
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

import popout
from benchmarks.frontends.serving import Fields, Server, as_options, post, serving
from benchmarks.markdown import print_table
from benchmarks.usage import command_usage, resident_megabytes
from benchmarks.yardstick import data_folder
from popout.io.folders import scan
from popout.server.defaults import CACHE_MEGABYTES

CLIENTS = 32
ROUTES = {"detect": {}, "cutout": {"background": "white"}, "crop": {"aspect": "9:16"}}
CLICKS: list[Fields] = [{"at": "50%,50%"}, {"at": "50%,50%", "add": "9%,9%", "show": "matte"}]


def run_command(route: str, photos: Sequence[Path], output: Path) -> float:
    options = as_options(ROUTES[route])
    return command_usage(route, *photos, "-o", f"{output}/", *options).wall_seconds


def photos_with_subjects(count: int) -> list[Path]:
    """The others make `cutout` fail."""
    return [p for p in list(scan(data_folder() / "ECSSD/images"))[:count] if popout.detect(p).found]


def throughput(scratch: Path, photos: list[Path]) -> None:
    def served(route: str, confidence: str) -> float:
        def send(photo: Path) -> int:
            fields = {**ROUTES[route], "confidence": confidence}
            return post(server, route, {"file": photo.read_bytes(), **fields})[0]

        with ThreadPoolExecutor(CLIENTS) as clients:
            started = time.perf_counter()
            assert set(clients.map(send, photos)) == {200}
            return time.perf_counter() - started

    def row(route: str) -> list[object]:
        start_up = min(run_command(route, photos[:1], scratch / f"{route}{n}") for n in range(2))
        command = run_command(route, photos, scratch / route) - start_up
        times = [served(route, confidence) for confidence in ("true", "false")]
        rates = (f"{len(photos) / seconds:.1f} ({command / seconds:.0%})" for seconds in times)
        return [route, f"{len(photos) / command:.1f}", *rates]

    with serving() as server:
        headings = ["Photos a second", "Command", "Server", "Server, with `confidence=false`"]
        print_table(headings, map(row, ROUTES))


def bad_requests(photo: bytes) -> list[Fields]:
    huge = io.BytesIO()
    Image.new("1", (20_000, 20_000)).save(huge, "png")
    files = [b"", b"no picture", photo[: len(photo) // 2], huge.getvalue(), "photo.jpg"]
    fields: list[Fields] = [{"method": "none"}, {"quality": "0"}, {"set": "x"}, {"colour": "red"}]
    fields += [{"at": "101%,0"}, {"box": "9,9,0,0"}, {"strokes": b"no picture"}, {"photo": "both"}]
    tokens: list[Fields] = [{"photo": "a guess"}, {}]
    return [
        *({"file": file} for file in files),
        *({"file": photo, **one} for one in fields),
        *tokens,
    ]


def edited(server: Server, photo: Path, route: str, *, clicks: bool) -> tuple[int, bytes]:
    """What the page does with a photo, up to its download. The photo is left in the cache."""
    previews: list[Fields] = [{"show": "photo"}, {"show": "matte"}, *(CLICKS if clicks else ())]
    status = 410
    while status == 410:  # Other clients' photos took its place.
        token = json.loads(post(server, "photos", {"file": photo.read_bytes()})[1])["photo"]
        for step, fields in [*(("preview", each) for each in previews), (route, ROUTES[route])]:
            status, answer = post(server, step, {"photo": token, **fields})
            if status != 200:
                break
    return status, answer


def soak(scratch: Path, photos: list[Path], requests: int, cache_megabytes: str) -> None:
    for route in ROUTES:
        run_command(route, photos, scratch / route)
    bad = bad_requests(photos[0].read_bytes())

    def send(server: Server, number: int) -> str:
        route, photo = list(ROUTES)[number % len(ROUTES)], photos[number // 3 % len(photos)]
        if number % 10 == 9:
            status, answer = post(server, route, {**ROUTES[route], **bad[number // 10 % len(bad)]})
            return f"bad: {status}" + ("" if b'"detail"' in answer else " with no cause")
        if kept := number % 4 == 0:
            status, answer = edited(server, photo, route, clicks=number % 40 == 0)
        else:
            status, answer = post(server, route, {"file": photo.read_bytes(), **ROUTES[route]})
        (expected,) = (scratch / route).glob(f"{photo.stem}[._]*")
        verdict = "same" if answer == expected.read_bytes() else "WRONG"
        return f"{'kept and previewed' if kept else 'good'}: {status}, {verdict}"

    outcomes, megabytes = Counter[str](), {}
    limit = ("--cache-megabytes", cache_megabytes)
    with serving(*limit) as server, ThreadPoolExecutor(CLIENTS) as clients:
        for done, outcome in enumerate(clients.map(send, [server] * requests, range(requests)), 1):
            outcomes[outcome] += 1
            if done % (requests // 10) == 0:
                megabytes[done] = round(resident_megabytes(server.pid))
    print_table(["Outcome", "Requests"], sorted(outcomes.items()))
    print_table(["After requests", "Resident MB"], megabytes.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["throughput", "soak"])
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=5000, help="for soak")
    parser.add_argument("--cache-megabytes", default=str(CACHE_MEGABYTES), help="for soak")
    arguments = parser.parse_args()
    photos = photos_with_subjects(arguments.photos)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "throughput":
            throughput(Path(scratch), photos)
        else:
            soak(Path(scratch), photos, arguments.requests, arguments.cache_megabytes)


if __name__ == "__main__":
    main()
