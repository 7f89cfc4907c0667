"""A real Dask scheduler and workers, as processes that listen on 127.0.0.1 alone."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LoopbackCluster:
    """Its processes run in `folder`, and log there."""

    def __init__(self, folder: Path, **environment: str) -> None:
        self._folder, self._environment = folder, {**os.environ, **environment}
        self.processes: list[psutil.Popen] = []
        told = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", str(told))
        self.address = ""
        while not self.address:
            if self.scheduler.poll() is not None:
                raise RuntimeError((folder / "dask.log").read_text())
            time.sleep(0.05)
            with suppress(FileNotFoundError, ValueError):
                self.address = json.loads(told.read_text())["address"]

    def add_worker(self, *options: str) -> psutil.Popen:
        """One thread, under a nanny that starts it again if it dies."""
        return self._start("worker", self.address, "--nthreads", "1", *options)

    def _start(self, *arguments: str) -> psutil.Popen:
        with (self._folder / "dask.log").open("ab") as log:
            process = psutil.Popen(
                [sys.executable, "-m", "dask", *arguments, *_LOOPBACK],
                cwd=self._folder,
                env=self._environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.processes.append(process)
        return process

    def close(self) -> None:
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                for each in [process, *process.children(recursive=True)]:
                    each.kill()
            process.wait()
