"""Answers one question on standard input with transformers or scikit-learn."""

import json
import sys

import torch
import transformers
from sklearn.cluster import AffinityPropagation

SEEDS = [" [", "]", ".", " is", " a"]


def typing(model, ids, labels):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForMaskedLM.from_pretrained(model)
    seeds = [tokenizer.encode(seed, add_special_tokens=False)[-1] for seed in SEEDS]
    pieces = [tokenizer.encode(" " + label, add_special_tokens=False) for label in labels]
    size = network.config.vocab_size
    for row in ids:
        row = [seeds[token - size] if token >= size else token for token in row]
        logits = network(torch.tensor([row])).logits[0, row.index(tokenizer.mask_token_id)]
        yield [logits[label].mean().item() for label in pieces]


def nli(model, pairs):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(model)
    for pair in pairs:
        yield network(**tokenizer(*pair, return_tensors="pt")).logits[0].tolist()


def pooled(model, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModel.from_pretrained(model)
    for text in texts:
        mean = network(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
        yield (mean / mean.norm()).tolist()


def cluster(rows):
    fitted = AffinityPropagation(random_state=0).fit(rows)
    yield fitted.cluster_centers_indices_[fitted.labels_].tolist()


transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
question = json.load(sys.stdin)
task = {"typing": typing, "nli": nli, "pooled": pooled, "cluster": cluster}[question.pop("task")]
with torch.inference_mode():
    print(json.dumps(list(task(**question))))
