"""The graphs that are derived from others, and what a graph may reach."""

from importlib import import_module

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from popout.networks.hardware import Hardware
from popout.networks.runtime import Network
from popout.networks.shipped import shipped_graph


def assert_shipped(name, made):
    shipped = onnx.load_from_string(shipped_graph(name))
    for part in ("node", "initializer"):
        same = getattr(shipped.graph, part) == getattr(made.graph, part)
        assert same, "run python -m training.graphs"


@pytest.mark.parametrize("name", ["dinov2", "sam"])
def test_the_graphs_of_published_networks_are_what_their_script_makes(name, request):
    request.getfixturevalue(f"{name}_weights")
    for file, made in import_module(f"training.graphs.{name}").graphs().items():
        assert_shipped(file, made)


def test_a_graph_reads_bound_tensors_but_no_file(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").write_bytes(bytes(range(200)))
    stored = TensorProto(
        name="stored",
        data_type=TensorProto.UINT8,
        dims=[200],
        data_location=TensorProto.EXTERNAL,
        external_data=[onnx.StringStringEntryProto(key="location", value="private")],
    )
    node = helper.make_node("Cast", ["stored"], ["out"], to=TensorProto.FLOAT)
    output = helper.make_tensor_value_info("out", TensorProto.FLOAT, [200])
    graph = helper.make_model(
        helper.make_graph([node], "reader", [], [output], [stored]),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    ).SerializeToString()

    (values,) = Network(graph, Hardware(), {"stored": np.full(200, 7, np.uint8)})()
    assert (values == 7).all()
    with pytest.raises(Exception, match="private"):
        Network(graph, Hardware())
    assert capfd.readouterr() == ("", "")
