import threading
from contextlib import ExitStack, contextmanager

import pytest

from popout.server.settings import Settings
from popout.server.start import address_of, listening_socket, warm_server


@contextmanager
def running(port=0, **settings):
    with listening_socket("127.0.0.1", port) as listener:
        server = warm_server(Settings(**settings))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = address_of(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@pytest.fixture(scope="session")
def address():
    """The base URL of a real server on loopback, with the default limits."""
    with running(jobs=2) as address:
        yield address


@pytest.fixture
def serve():
    """Starts a server with other `Settings`, and gives its base URL."""
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(running(**settings))
