"""PyTorch typing in bf16 with fused attention."""

import sys
from pathlib import Path

import torch
from prompt_model import load, logits, report


def main(folder: str, device: str) -> None:
    model = load(Path(folder)).to(device, torch.bfloat16)
    with torch.inference_mode():
        report(lambda rows: logits(model, rows).float().cpu().numpy(), [64, 128, 256, 512], 4000)


if __name__ == "__main__":
    main(*sys.argv[1:])
