"""The graphs that come with the package."""

from importlib import resources
from typing import TYPE_CHECKING

from popout.locked_cache import locked_cache
from popout.networks.hardware import Hardware

if TYPE_CHECKING:
    from popout.networks.runtime import Network


def shipped_graph(name: str) -> bytes:
    return resources.files("popout.networks").joinpath("weights", f"{name}.onnx").read_bytes()


def _field(number: int, content: bytes) -> bytes:
    """A field of a protocol buffer, of less than 128 bytes."""
    return bytes([number << 3 | 2, len(content)]) + content


def _further_output(name: str) -> bytes:
    """A model with only `graph.output.name`. Protocol buffers that follow one another merge."""
    return _field(7, _field(12, _field(1, name.encode())))


@locked_cache
def shipped_network(name: str, hardware: Hardware, taps: tuple[str, ...] = ()) -> "Network":
    """`taps` name inner values of the graph, which it then returns after its own outputs."""
    # Imported here, since a classical method's map need not wait for ONNX Runtime.
    from popout.networks.runtime import Network

    return Network(b"".join([shipped_graph(name), *map(_further_output, taps)]), hardware)
