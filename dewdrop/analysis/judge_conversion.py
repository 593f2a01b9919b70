"""Downloads the judge from its hub, and writes it as an ONNX model with 8-bit weights.

    python judge_conversion.py REPOSITORY REVISION SCRATCH TARGET

Its publisher has no quantised copy, and the usual exporter needs torch. So DistilBERT's six layers are written out
here. This is a script, because its imports are only borrowed while `dewdrop setup` runs.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from onnx import numpy_helper, parser, save
from safetensors import safe_open

WEIGHT_LIMIT = 63  # Not 127: on processors without VNNI, sums of larger products overflow.

# Each token is scaled by its own largest value. The usual scale, one for the whole batch, would make what is found
# in one text depend on the others.
_QUANTISE = """
    {x}_size = Abs({x})
    {x}_most = ReduceMax({x}_size, last)
    {x}_step = Div({x}_most, steps)
    {x}_scaled = Div({x}, {x}_step)
    {x}_bytes = QuantizeLinear({x}_scaled, one, zero)
"""
_LINEAR = """
    {y}_sums = MatMulInteger({x}_bytes, {y}_weight, zero)
    {y}_floats = Cast<to = 1>({y}_sums)
    {y}_columns = Mul({y}_floats, {y}_scale)
    {y}_rows = Mul({y}_columns, {x}_step)
    {y} = Add({y}_rows, {y}_bias)
"""
_ATTEND = """
    {y}_q = Reshape({q}, by_head)
    {y}_k = Reshape({k}, by_head)
    {y}_v = Reshape({v}, by_head)
    {y}_queries = Transpose<perm = [0, 2, 1, 3]>({y}_q)
    {y}_keys = Transpose<perm = [0, 2, 3, 1]>({y}_k)
    {y}_values = Transpose<perm = [0, 2, 1, 3]>({y}_v)
    {y}_products = MatMul({y}_queries, {y}_keys)
    {y}_scores = Div({y}_products, root_of_head_size)
    {y}_shares = Softmax({y}_scores)
    {y}_mixed = MatMul({y}_shares, {y}_values)
    {y}_heads = Transpose<perm = [0, 2, 1, 3]>({y}_mixed)
    {y} = Reshape({y}_heads, by_token)
"""
_ADD_AND_NORMALISE = """
    {y}_sum = Add({one}, {other})
    {y} = LayerNormalization<epsilon = 1e-12>({y}_sum, {y}_weight, {y}_bias)
"""
_EMBED = """
    piece_bytes = Gather(piece_weight, pieces)
    piece_floats = Cast<to = 1>(piece_bytes)
    piece_steps = Gather(piece_scale, pieces)
    piece_vectors = Mul(piece_floats, piece_steps)
    length = Shape<start = 1>(pieces)
    position_vectors = Slice(position_weight, first, length)
"""


def _quantised(rows: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    scale = np.abs(rows).max(axis=1, keepdims=True) / limit
    return (rows / scale).round().astype(np.int8), scale


class OnnxGraph:
    """Each method adds some operations, in ONNX's text notation, and returns the name of their result."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weight = weights.get_tensor
        head_size = config["dim"] // config["n_heads"]
        pieces, scale = _quantised(self._weight("distilbert.embeddings.word_embeddings.weight"), 127)
        self._operations = [_EMBED]
        self._constants: dict[str, Any] = {
            "piece_weight": pieces,
            "piece_scale": scale,
            "position_weight": self._weight("distilbert.embeddings.position_embeddings.weight"),
            "first": np.array([0], np.int64),
            "last": np.array([-1], np.int64),
            "by_head": np.array([0, 0, -1, head_size], np.int64),
            "by_token": np.array([0, 0, -1], np.int64),
            "root_of_head_size": np.float32(head_size**0.5),
            "steps": np.float32(127),
            "one": np.float32(1),
            "zero": np.uint8(128),
        }

    def linear(self, x: str, part: str) -> str:
        y = part.replace(".", "_")
        weight, scale = _quantised(self._weight(f"{part}.weight"), WEIGHT_LIMIT)
        self._constants |= {
            f"{y}_weight": weight.T,
            f"{y}_scale": scale[:, 0],
            f"{y}_bias": self._weight(f"{part}.bias"),
        }
        if (quantise := _QUANTISE.format(x=x)) not in self._operations:
            self._operations.append(quantise)
        self._operations.append(_LINEAR.format(x=x, y=y))
        return y

    def add_and_normalise(self, one: str, other: str, part: str) -> str:
        y = part.replace(".", "_")
        self._constants |= {f"{y}_{role}": self._weight(f"{part}.{role}") for role in ("weight", "bias")}
        self._operations.append(_ADD_AND_NORMALISE.format(one=one, other=other, y=y))
        return y

    def layer(self, x: str, part: str) -> str:
        q, k, v = (self.linear(x, f"{part}.attention.{role}_lin") for role in "qkv")
        self._operations.append(_ATTEND.format(q=q, k=k, v=v, y=f"{x}_attended"))
        attended = self.linear(f"{x}_attended", f"{part}.attention.out_lin")
        x = self.add_and_normalise(x, attended, f"{part}.sa_layer_norm")
        wide = self.linear(x, f"{part}.ffn.lin1")
        self._operations.append(f"{wide}_active = Gelu({wide})\n")
        return self.add_and_normalise(x, self.linear(f"{wide}_active", f"{part}.ffn.lin2"), f"{part}.output_layer_norm")

    def write(self, scores: str, path: Path) -> None:
        model = parser.parse_model(f"""
            <ir_version: 9, opset_import: ["" : 20]>
            judge (int64[texts, tokens] pieces) => (float[texts, tokens, labels] chances) {{
                {"".join(self._operations)}
                chances = Softmax({scores})
            }}
        """)
        model.graph.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in self._constants.items())
        # Weights in a file of their own are mapped into memory, and not read.
        save(model, path, save_as_external_data=True, location="weights")
        shutil.copymode(path, path.with_name("weights"))


def main(repository: str, revision: str, scratch: str, target: str) -> None:
    def download(name: str) -> Path:
        return Path(hf_hub_download(repository, name, revision=revision, local_dir=scratch))

    config = json.loads(download("config.json").read_bytes())
    Path(target).mkdir()
    shutil.copy(download("vocab.txt"), target)
    with safe_open(download("model.safetensors"), "numpy") as weights:
        graph = OnnxGraph(weights, config)
        x = graph.add_and_normalise("piece_vectors", "position_vectors", "distilbert.embeddings.LayerNorm")
        for number in range(config["n_layers"]):
            x = graph.layer(x, f"distilbert.transformer.layer.{number}")
        graph.write(graph.linear(x, "classifier"), Path(target, "judge.onnx"))


if __name__ == "__main__":
    main(*sys.argv[1:])
