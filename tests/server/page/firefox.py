"""Firefox, driven through Marionette. Playwright asks for commands that its ESR lacks."""

import json
import socket
import subprocess
from contextlib import contextmanager

from benchmarks.frontends.browser import SETTLED
from tests.waiting import PATIENCE, eventually

# With no names to look up, it can reach only the address that a test gives it.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "marionette.port": 0,
    "browser.startup.page": 0,  # Or its home page could still be loading when the test leaves it.
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


def waited_for(path):
    eventually(lambda: path.exists() and path.stat().st_size)
    return path


@contextmanager
def firefox(folder):
    """Its profile and its downloads go into `folder`."""
    (profile := folder / "profile").mkdir()
    preferences = {**_PREFERENCES, "browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(pair)[1:-1]});" for pair in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = ["firefox", "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            port = int(waited_for(profile / "MarionetteActivePort").read_text())
            with socket.create_connection(("127.0.0.1", port), 2 * PATIENCE) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", timeouts={"implicit": 1000 * PATIENCE, "script": 1500 * PATIENCE})

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **arguments):
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result and result.get("value")

    def element(self, selector):
        """Waits for it."""
        [identity] = self.send("FindElement", using="css selector", value=selector).values()
        return identity

    def evaluate(self, function):
        return self.send("ExecuteScript", script=f"return ({function})()", args=[], sandbox=None)

    def click(self, selector):
        self.send("ElementClick", id=self.element(selector))
        self.evaluate(SETTLED)

    def drag(self, width, *pixels):
        """Through pixels of a photo of this width. With one pixel it is a click."""
        box = self.evaluate("() => picture.getBoundingClientRect().toJSON()")
        scale = box["width"] / width
        first, *others = (
            {
                "type": "pointerMove",
                "x": round(box["x"] + x * scale),
                "y": round(box["y"] + y * scale),
            }
            for x, y in pixels
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *others, up]}
        self.send("PerformActions", actions=[mouse])
        self.evaluate(SETTLED)
