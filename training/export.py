"""Write a trained network as an ONNX file with 8-bit weights."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, nn

from .network import OUTPUTS, Network


class Chances(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: Tensor) -> tuple[Tensor, ...]:
        return tuple(part.softmax(-1) for part in self.network(input_ids).split(OUTPUTS, -1))


def export(network: Network, out: Path) -> None:
    with TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        torch.onnx.export(
            Chances(network).eval(),
            (torch.ones(1, 12, dtype=torch.int64),),
            exact,
            input_names=["input_ids"],
            output_names=["intents", "yes_no", "stance"],
            dynamic_axes={"input_ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        model = _without_aliases(onnx.load(exact))
    # The feed-forward layers see a few huge values, so they are quantised in small blocks.
    others = [node.name for node in model.graph.node if not re.search("/(up|down)", node.name)]
    blocks = MatMulNBitsQuantizer(
        model, bits=8, block_size=128, is_symmetric=True, accuracy_level=4, nodes_to_exclude=others
    )
    blocks.process()
    quantize_dynamic(
        blocks.model.model,
        out,
        ["MatMul"],
        per_channel=True,
        reduce_range=True,  # or sums overflow on processors without VNNI
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def _without_aliases(model: onnx.ModelProto) -> onnx.ModelProto:
    """A weight used twice is exported behind an Identity, which hides it from the quantiser."""
    nodes = model.graph.node
    aliases = {node.output[0]: node.input[0] for node in nodes if node.op_type == "Identity"}
    for node in list(nodes):
        node.input[:] = [aliases.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            nodes.remove(node)
    return model
