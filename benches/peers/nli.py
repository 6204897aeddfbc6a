"""transformers scoring sentence pairs in bf16, in sorted batches."""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 64


def main(name: str) -> None:
    pairs = json.loads(Path("pairs.json").read_text())
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(
        name, dtype=torch.bfloat16, attn_implementation="eager"
    ).eval()
    contradiction = model.config.label2id["CONTRADICTION"]
    scores = torch.zeros(len(pairs))
    start = time.perf_counter()
    ids = tokenizer([a for a, _ in pairs], [b for _, b in pairs])["input_ids"]
    order = sorted(range(len(ids)), key=lambda at: len(ids[at]))
    with torch.inference_mode():
        for first in range(0, len(order), BATCH):
            part = order[first : first + BATCH]
            batch = tokenizer.pad({"input_ids": [ids[at] for at in part]}, return_tensors="pt")
            scores[part] = model(**batch).logits.float().softmax(-1)[:, contradiction]
    rate = len(pairs) / (time.perf_counter() - start)
    print(json.dumps({"rate": rate, "scores": scores.tolist()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
