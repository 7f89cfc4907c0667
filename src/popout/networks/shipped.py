"""The graphs that come with the package."""

from importlib import resources
from typing import TYPE_CHECKING

from popout.locked_cache import locked_cache
from popout.networks.hardware import Hardware

if TYPE_CHECKING:
    from popout.networks.runtime import Network


def shipped_graph(name: str) -> bytes:
    return resources.files("popout.networks").joinpath("weights", f"{name}.onnx").read_bytes()


@locked_cache
def shipped_network(name: str, hardware: Hardware) -> "Network":
    # Imported here, since a classical method's map need not wait for ONNX Runtime.
    from popout.networks.runtime import Network

    return Network(shipped_graph(name), hardware)
