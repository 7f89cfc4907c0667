import threading
from contextlib import ExitStack, contextmanager

import pytest

from popout.server.settings import Settings
from popout.server.start import address_of, listening_socket, warm_server
from tests.server.asking import Client
from tests.waiting import eventually

_running = []


@contextmanager
def running(port=0, **settings):
    with listening_socket("127.0.0.1", port) as listener:
        server = warm_server(Settings(**settings))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = address_of(listener)
        thread.start()
        _running.append(server)
        try:
            yield address
        finally:
            _running.remove(server)
            server.should_exit = server.force_exit = True
            thread.join()
            eventually(lambda: not server.workers.busy)


@pytest.fixture(autouse=True)
def _no_work_outlives_its_test():
    """A photo whose client has left is still finished, which a later test would count or trace."""
    yield
    eventually(lambda: not any(server.workers.busy for server in _running))


@pytest.fixture(scope="session")
def address():
    """The base URL of a real server on loopback, with the default limits."""
    with running(jobs=2) as address:
        yield address


@pytest.fixture(scope="session")
def client(address):
    with Client(address) as client:
        yield client


@pytest.fixture
def serve():
    """Starts a server with other `Settings`, and gives its base URL."""
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(running(**settings))
