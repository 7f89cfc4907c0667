"""A real `popout serve` on loopback, and a client that costs it little of the machine."""

import http.client
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

Fields = Mapping[str, str | bytes]
_BOUNDARY = b"a9f4c1d7e2b8popout"


class Server(NamedTuple):
    host: str
    pid: int


@contextmanager
def serving(*options: str | Path) -> Iterator[Server]:
    program = [sys.executable, "-c", "from popout.cli import main; main()"]
    with subprocess.Popen(
        [*program, "serve", "--port", "0", *options], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            for line in process.stderr or ():
                if address := re.match(r"Serving on http://([^,]+)", line):
                    yield Server(address[1], process.pid)
                    return
                print(line, end="", file=sys.stderr)
            raise SystemExit("the server did not start")
        finally:
            process.terminate()


def post(server: Server, route: str, fields: Fields, accept: str = "*/*") -> tuple[int, bytes]:
    """Bytes go as files, and text as plain fields. Each request opens its own connection."""
    parts = []
    for name, value in fields.items():
        file = b'; filename="upload"' if isinstance(value, bytes) else b""
        content = value if isinstance(value, bytes) else value.encode()
        head = b'Content-Disposition: form-data; name="%s"%s' % (name.encode(), file)
        parts += [b"--%s\r\n%s\r\n\r\n" % (_BOUNDARY, head), content, b"\r\n"]
    body = b"".join([*parts, b"--%s--\r\n" % _BOUNDARY])
    kind = f"multipart/form-data; boundary={_BOUNDARY.decode()}"
    connection = http.client.HTTPConnection(server.host)
    try:
        connection.request("POST", f"/api/{route}", body, {"Content-Type": kind, "Accept": accept})
        answer = connection.getresponse()
        return answer.status, answer.read()
    finally:
        connection.close()


def as_options(fields: Mapping[str, str]) -> list[str]:
    """The same request, for the command."""
    return [f"--{name}={value}" for name, value in fields.items()]
