"""ONNX Runtime typing, on a graph built straight from its fused transformer operators."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from prompt_model import load, pad, report

FUSED = {"Attention", "BiasGelu", "SkipLayerNormalization"}


def export(model: Any, path: str) -> None:
    nodes: list[Any] = []
    constants: list[Any] = []

    def node(operator: str, *inputs: Any, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value.numpy(), f"c{len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        name, domain = f"n{len(nodes)}", "com.microsoft" if operator in FUSED else None
        nodes.append(helper.make_node(operator, names, [name], name, domain=domain, **attributes))
        return name

    def norm(x: str, layer: Any) -> str:
        return node("LayerNormalization", x, layer.weight, layer.bias, epsilon=layer.eps)

    def merge(x: str, stream: str, block: Any) -> str:
        product, after = node("MatMul", x, block.dense.weight.T), block.LayerNorm
        tensors = (after.weight, after.bias, block.dense.bias)
        return node("SkipLayerNormalization", product, stream, *tensors, epsilon=after.eps)

    def expand(x: str, dense: Any) -> str:
        return node("BiasGelu", node("MatMul", x, dense.weight.T), dense.bias)

    tables = model.bert.embeddings
    places = tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]
    words = node("Gather", tables.word_embeddings.weight, "ids")
    x = norm(node("Add", words, node("Gather", places, "positions")), tables.LayerNorm)
    for layer in model.bert.encoder.layer:
        own = layer.attention.self
        qkv = [own.query, own.key, own.value]
        weight, bias = torch.cat([p.weight for p in qkv]).T, torch.cat([p.bias for p in qkv])
        mixed = node("Attention", x, weight, bias, "lengths", num_heads=own.num_attention_heads)
        x = merge(mixed, x, layer.attention.output)
        x = merge(expand(x, layer.intermediate.dense), x, layer.output)
    x = node("GatherND", x, "masks", batch_dims=1)
    x = norm(expand(x, model.transform.dense), model.transform.LayerNorm)
    x = node("Add", node("MatMul", x, model.head.weight.T), model.head.bias)

    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["rows", "width"]),
        helper.make_tensor_value_info("positions", TensorProto.INT64, ["width"]),
        helper.make_tensor_value_info("lengths", TensorProto.INT32, ["rows"]),
        helper.make_tensor_value_info("masks", TensorProto.INT64, ["rows", 1]),
    ]
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, ["rows", "labels"])]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "typing", inputs, outputs, constants)
    onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)


def main(folder: str, mode: str) -> None:
    export(load(Path(folder)).requires_grad_(False), "model.onnx")
    if mode != "f32":
        quantize_dynamic(
            "model.onnx",
            "model.onnx",
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
    session = onnxruntime.InferenceSession("model.onnx")

    def score(rows: list[list[int]]) -> Any:
        ids, lengths = pad(rows)
        feed = {"ids": ids, "positions": np.arange(ids.shape[1]), "masks": lengths[:, None] - 2}
        return session.run(None, feed | {"lengths": lengths.astype(np.int32)})[0]

    sizes, count = {"int8": ([4, 8, 16], 4000), "f32": ([8], 800), "single": ([1], 400)}[mode]
    report(score, sizes, count)


if __name__ == "__main__":
    main(*sys.argv[1:])
