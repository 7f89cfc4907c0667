"""A Dask cluster of two one-thread workers on loopback, against two local threads.

Run on an idle machine: python -m benchmarks.frontends.cluster speed
and: python -m benchmarks.frontends.cluster scale
"""

import argparse
import statistics
import tempfile
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from distributed import Client
from PIL import Image

from benchmarks.frontends.loopback import LoopbackCluster
from benchmarks.markdown import print_table
from benchmarks.usage import Usage, command_usage
from benchmarks.yardstick import data_folder
from popout.io.folders import scan

WORKERS = 2


def linked(photos: list[Path], count: int, folder: Path) -> Path:
    folder.mkdir()
    for index, photo in enumerate(islice(cycle(photos), count)):
        (folder / f"{index:07}{photo.suffix}").symlink_to(photo.resolve())
    return folder


def cpu_seconds(cluster: LoopbackCluster) -> float:
    family = [each for root in cluster.processes for each in [root, *root.children(recursive=True)]]
    return sum(sum(each.cpu_times()[:2]) for each in family)


def speed(cluster: LoopbackCluster, scratch: Path, count: int, runs: int) -> None:
    """Whole commands, in turns. The cluster is up, and has loaded the model in an earlier run."""
    photos = list(scan(data_folder() / "ECSSD" / "images"))
    ways = {"Threads": ("--jobs", str(WORKERS)), "Dask": ("--scheduler", cluster.address)}
    folder = linked(photos, count, scratch / "photos")
    few = linked(photos, 32, scratch / "few")
    usages: dict[str, list[Usage]] = {way: [] for way in ways}
    for way, options in ways.items():
        command_usage("detect", few, "-o", scratch / f"warm-{way}", *options)
    for run in range(runs):
        outputs = []
        for way, options in ways.items():
            out, before = scratch / f"{way}{run}", cpu_seconds(cluster)
            usage = command_usage("detect", folder, "-o", out, *options)
            spent = cpu_seconds(cluster) - before if way == "Dask" else 0
            usages[way].append(usage._replace(cpu_seconds=usage.cpu_seconds + spent))
            outputs.append({path.name: path.read_bytes() for path in scan(out)})
        if len(outputs[0]) != count or outputs[0] != outputs[1]:
            raise SystemExit("the cluster's outputs differ from the local ones")
    medians = {
        way: Usage(*map(statistics.median, zip(*each, strict=True))) for way, each in usages.items()
    }
    print_table(
        ["Run on", "Seconds", "CPU seconds", "Photos a second", "Share of local throughput"],
        (
            [way, wall, cpu, count / wall, medians["Threads"].wall_seconds / wall]
            for way, (wall, cpu, _) in medians.items()
        ),
    )
    print(f"All {count} outputs were equal in each of {runs} runs.")


def scale(cluster: LoopbackCluster, scratch: Path, count: int) -> None:
    """What each photo costs the client and the scheduler. Tiny photos keep the run short."""
    Image.open(next(scan(data_folder() / "ECSSD" / "images"))).reduce(16).save(scratch / "tiny.jpg")
    rows = []
    for files in (count // 10, count):
        folder = linked([scratch / "tiny.jpg"], files, scratch / str(files))
        command = ("detect", folder, "-o", folder / "maps", "--method", "center")
        before = sum(cluster.scheduler.cpu_times()[:2])
        first = command_usage(*command, "--scheduler", cluster.address)
        spent = sum(cluster.scheduler.cpu_times()[:2]) - before
        held = round(cluster.scheduler.memory_info().rss / 1e6)
        again = command_usage(*command, "--scheduler", cluster.address)
        rows.append(
            [files, first.cpu_seconds, round(first.megabytes), round(again.megabytes), spent, held]
        )
    client, scheduler = (
        ["Client CPU seconds", "MB", "MB, run again"],
        ["Scheduler CPU seconds", "MB"],
    )
    print_table(["Files", *client, *scheduler], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["speed", "scale"])
    parser.add_argument("--photos", type=int, help="by default 2,000 for speed, 100,000 for scale")
    parser.add_argument("--runs", type=int, default=3, help="for speed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, closing(LoopbackCluster(Path(name))) as cluster:
        for _ in range(WORKERS):
            cluster.add_worker()
        with Client(cluster.address) as client:
            client.wait_for_workers(WORKERS, timeout=120)
        if arguments.measure == "speed":
            speed(cluster, Path(name), arguments.photos or 2_000, arguments.runs)
        else:
            scale(cluster, Path(name), arguments.photos or 100_000)


if __name__ == "__main__":
    main()
