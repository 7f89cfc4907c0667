import io
import json
import os
import secrets
import shlex
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

import numpy as np
import pytest
from PIL import Image

from popout.cli import main


@dataclass
class Outcome:
    status: int
    output: bytes
    errors: str

    @property
    def records(self):
        return json.loads(self.output)

    @property
    def statuses(self):
        return [record["status"] for record in self.records]


@pytest.fixture
def popout(tmp_path, monkeypatch, capsysbinary, restored_threads):
    """Runs a command line in an empty folder, with `ft` as the default method."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("popout.detectors.DEFAULT_METHOD", "ft")
    monkeypatch.setattr("popout.tasks.pipeline_config._loaded", uncached_pipeline())

    def run(line, piped=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        output, errors = capsysbinary.readouterr()
        return Outcome(stop.value.code, output, errors.decode())

    return run


def uncached_pipeline():
    """So that no other test is handed `ft` for the default."""
    from popout.tasks.pipeline_config import _loaded

    return _loaded.__wrapped__


@pytest.fixture
def photos(popout, disc):
    """Saves the disc under each name."""

    def save(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(disc[0]).save(name)

    return save


@pytest.fixture
def listing():
    """The visible files below a folder."""
    return lambda folder: sorted(
        path.relative_to(folder).as_posix()
        for path in Path(folder).rglob("[!.]*")
        if path.is_file()
    )


@pytest.fixture
def started(popout):
    """Starts a command line as a process of its own, which ends with its `with` block."""
    # A shell's background job inherits an ignored SIGINT.
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from popout.cli import main; main()"
    )

    @contextmanager
    def start(line):
        command = [sys.executable, "-c", program, *line.split()]
        with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as process:
            try:
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def s3():
    """A handle on moto on loopback, which s3fs here and in later processes reaches too."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ACCESS_KEY_ID": "made-up",
            "AWS_SECRET_ACCESS_KEY": "made-up",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        import boto3
        from moto.server import ThreadedMotoServer

        patch.setattr("werkzeug.serving.WSGIRequestHandler.log", lambda *_: None)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        yield boto3.resource("s3")
        server.stop()


class Bucket:
    """A new bucket, handled without s3fs."""

    def __init__(self, s3):
        self.objects = s3.create_bucket(Bucket=f"test-{secrets.token_hex(4)}")
        self.url = f"s3://{self.objects.name}"

    def put(self, key, content):
        self.objects.put_object(Key=key, Body=content)

    def upload(self, folder):
        for path in Path(folder).rglob("*"):
            if path.is_file():
                self.put(path.as_posix(), path.read_bytes())

    def contents(self, prefix=""):
        return {
            each.key.removeprefix(prefix): each.get()["Body"].read()
            for each in self.objects.objects.filter(Prefix=prefix)
        }

    def pictures(self, prefix):
        return {key: content for key, content in self.contents(prefix).items() if key[0] != "."}


@pytest.fixture
def bucket(s3):
    return Bucket(s3)


@pytest.fixture
def pictures(listing):
    """The content of each visible file below a folder."""
    return lambda folder: {name: Path(folder, name).read_bytes() for name in listing(folder)}


@pytest.fixture
def varied(popout, disc):
    """Saves a different photo under each name."""

    def save(*names):
        for index, name in enumerate(names):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.roll(disc[0], (index // 40, -(index % 40)), (0, 1))).save(name)

    return save


@pytest.fixture
def model_file():
    return Path(__file__).parents[1] / "learning" / "version-1" / "gist.popout"
