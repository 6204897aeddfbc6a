"""The prompt model in transformers, and the timing that the typing peers share.

The peers are handed token ids, so tokenising costs them nothing.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import AutoModelForMaskedLM, AutoTokenizer

BACKBONE = "google-bert/bert-base-cased"
PROMPTS = 5
CHECKED = 300
PARTS = {
    "out": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "output_norm": "output.LayerNorm",
}


def build(labels: int, attention: str) -> Any:
    """BERT with room for the prompt vectors, and a linear layer of prototypes."""
    whole = AutoModelForMaskedLM.from_pretrained(BACKBONE, attn_implementation=attention)
    words = whole.bert.embeddings.word_embeddings
    words.weight = torch.nn.Parameter(torch.cat([words.weight.data, words.weight.data[:PROMPTS]]))
    prototypes = torch.nn.Linear(words.embedding_dim, labels)
    parts = {"bert": whole.bert, "transform": whole.cls.predictions.transform, "head": prototypes}
    return torch.nn.ModuleDict(parts)


def kinds(folder: Path) -> list[int]:
    """Each label's index among the shared biases."""
    phrases = (folder / "labels.txt").read_text().replace("_", " ").splitlines()
    pieces = AutoTokenizer.from_pretrained(BACKBONE)(phrases, add_special_tokens=False)["input_ids"]
    return [min(len(ids), 3) - 1 + 3 * (" " in p) for p, ids in zip(phrases, pieces, strict=True)]


def load(folder: Path) -> Any:
    """The model that `ufet train` saved in `folder`."""
    saved = {name: t.float() for name, t in load_file(folder / "weights.safetensors").items()}
    model = build(len(saved["biases"]), "sdpa")
    state = {
        "head.weight": saved["prototypes"],
        "head.bias": saved["biases"] + saved["kind_biases"][kinds(folder)],
    }
    for end in ["weight", "bias"]:
        state[f"transform.dense.{end}"] = saved[f"transform.{end}"]
        state[f"transform.LayerNorm.{end}"] = saved[f"transform_norm.{end}"]
        for layer in range(model.bert.config.num_hidden_layers):
            ours, theirs = f"layer.{layer}", f"bert.encoder.layer.{layer}"
            thirds = saved[f"{ours}.qkv.{end}"].chunk(3)
            for part, third in zip(["query", "key", "value"], thirds, strict=True):
                state[f"{theirs}.attention.self.{part}.{end}"] = third
            for part, name in PARTS.items():
                state[f"{theirs}.{name}.{end}"] = saved[f"{ours}.{part}.{end}"]
    model.load_state_dict(state, strict=False)
    model.bert.embeddings.word_embeddings.weight.data[-PROMPTS:] = saved["prompts"]
    return model.eval()


def pad(rows: list[list[int]]) -> tuple[Any, Any]:
    """Ids padded with zeros, and the lengths."""
    lengths = np.array([len(row) for row in rows])
    return np.array([row + [0] * (lengths.max() - len(row)) for row in rows]), lengths


def logits(model: Any, rows: list[list[int]]) -> Any:
    ids, lengths = (torch.from_numpy(part).to(model.head.weight.device) for part in pad(rows))
    hidden = model.bert(ids, attention_mask=ids != 0).last_hidden_state
    return model.head(model.transform(hidden[torch.arange(len(rows)), lengths - 2]))


def report(score: Callable[[list[list[int]]], Any], sizes: list[int], count: int) -> None:
    """Types `count` mentions from file to file, in sorted batches of the best of `sizes`."""

    def run(count: int, size: int) -> float:
        start = time.perf_counter()
        rows = json.loads(Path("ids.json").read_text())[:count]
        order = sorted(range(count), key=lambda at: len(rows[at]))
        lines = [""] * count
        for first in range(0, count, size):
            part = order[first : first + size]
            for at, row in zip(part, score([rows[at] for at in part]), strict=True):
                lines[at] = json.dumps([(int(i), float(row[i])) for i in np.flatnonzero(row > 0)])
        Path("peer.jsonl").write_text("\n".join(lines))
        return count / (time.perf_counter() - start)

    best = max(sizes, key=lambda size: run(min(count, 25 * max(*sizes, 16)), size))
    rate = run(count, best)
    rows = json.loads(Path("ids.json").read_text())[:CHECKED]
    scored = [row for at in range(0, CHECKED, best) for row in score(rows[at : at + best])]
    print(json.dumps({"rate": rate, "top": [np.argsort(-row)[:10].tolist() for row in scored]}))
