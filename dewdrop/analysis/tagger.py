"""Runs the judge's model, which gives each word its chances of beginning or continuing each kind of name."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from dewdrop.analysis import data

MAX_PIECES = 12  # Of one word. More would only be slower.
BATCH_TOKENS = 256  # Larger batches are no faster, and take more memory.


@cache
def _load() -> tuple[Any, dict[str, int]]:
    # Otherwise ONNX Runtime reports its use to its maker.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with data.loading(data.JUDGE) as folder:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each worker has one core.
        pieces = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")
        session = onnxruntime.InferenceSession(folder / "judge.onnx", options, providers=["CPUExecutionProvider"])
    return session, {piece: number for number, piece in enumerate(pieces)}


def _pieces(word: str, vocabulary: dict[str, int]) -> list[int]:
    """WordPiece: the longest known beginning of the word, and then of what is left."""
    found, rest, mark = list[int](), word, ""
    while rest and len(found) < MAX_PIECES:
        size = next((size for size in range(len(rest), 0, -1) if mark + rest[:size] in vocabulary), 0)
        if not size:
            return [vocabulary["[UNK]"]]
        found.append(vocabulary[mark + rest[:size]])
        rest, mark = rest[size:], "##"
    return found


def tag(texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """For each text, a row of chances for each of its words. No text's result depends on the others."""
    session, vocabulary = _load()
    # Texts of one length need no padding.
    by_length = defaultdict(list)
    for number, words in enumerate(texts):
        tokens, firsts = [vocabulary["[CLS]"]], []
        for word in words:
            firsts.append(len(tokens))
            tokens += _pieces(word, vocabulary)
        by_length[len(tokens) + 1].append((number, [*tokens, vocabulary["[SEP]"]], firsts))
    found: dict[int, np.ndarray] = {}
    for length, alike in by_length.items():
        size = 1 + BATCH_TOKENS // length
        for batch in (alike[at : at + size] for at in range(0, len(alike), size)):
            [chances] = session.run(None, {"pieces": np.array([tokens for _, tokens, _ in batch], np.int64)})
            found |= {number: rows[firsts] for (number, _, firsts), rows in zip(batch, chances, strict=True)}
    return [found[number] for number in range(len(texts))]
