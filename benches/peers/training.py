"""PyTorch training the prompt model. It is timed on batches drawn from the whole epoch."""

import json
import random
import sys
import time
from pathlib import Path
from typing import Any

import torch
from prompt_model import build, logits

BATCH = 16
WARM_UP = 2


def main(mode: str, device: str) -> None:
    data = json.loads(Path("train.json").read_text())
    rows, labels, tuned = data["rows"], len(data["phrases"]), mode == "tuned"
    torch.manual_seed(0)
    model = build(labels, "eager" if tuned and device == "cpu" else "sdpa").to(device).train()
    if tuned:
        # As ufet does: frozen embeddings, and no dropout inside attention.
        model.bert.embeddings.requires_grad_(False)
        for layer in model.bert.encoder.layer:
            layer.attention.self.dropout.p = 0.0
        rows.sort(key=lambda row: len(row["ids"]))
    batches = [rows[first : first + BATCH] for first in range(0, len(rows) - BATCH + 1, BATCH)]
    gap = 1 if device != "cpu" else 4 if tuned else 20
    batches = batches[gap // 2 :: gap]
    random.Random(0).shuffle(batches)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=5e-5, weight_decay=0, fused=tuned or None)

    def step(batch: list[Any]) -> float:
        truth = torch.zeros(len(batch), labels)
        for at, row in enumerate(batch):
            truth[at, row["labels"]] = 1
        with torch.autocast(device.split(":")[0], torch.bfloat16, enabled=tuned):
            scores = logits(model, [row["ids"] for row in batch])
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            scores.float(), truth.to(device), reduction="sum"
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return float(loss.item())

    first = [step(batch) for batch in batches[:WARM_UP]]
    start = time.perf_counter()
    losses = [step(batch) for batch in batches]
    rate = BATCH * len(batches) / (time.perf_counter() - start)
    print(json.dumps({"rate": rate, "first_loss": first[0], "last_loss": losses[-1]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
