"""The graphs that come with the package."""

from importlib import resources

from popout.locked_cache import locked_cache
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network


def shipped_graph(name: str) -> bytes:
    return resources.files("popout.networks").joinpath("weights", f"{name}.onnx").read_bytes()


@locked_cache
def shipped_network(name: str, hardware: Hardware) -> Network:
    return Network(shipped_graph(name), hardware)
