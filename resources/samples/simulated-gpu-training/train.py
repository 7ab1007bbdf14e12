"""Trains a small GPT. This is the program which the simulated sample stands for.

No GPU ran it: the times in simulated-h100.pt.trace.json.gz are worked out from the sizes of its tensors.
It is slow in three ways on purpose. To record it on a real GPU, run:

    opscope record --memory --step_function=train_step -- python train.py
"""

import random

import torch
from torch.nn import functional as F

from model import CONTEXT, GPT, VOCABULARY

BATCH = 8
STEPS = 200
NOISE = 0.05
REACH = 48


def augment(batch: list[list[int]]) -> None:
    """Replaces a few tokens of each row with others that stand near them."""
    for row in batch:
        for position in range(len(row)):
            nearby = sorted(set(row[max(0, position - REACH):position + REACH]))
            if random.random() < NOISE:
                row[position] = random.choice(nearby)


def train_step(model: GPT, optimizer: torch.optim.Optimizer, text: list[int]) -> float:
    starts = random.sample(range(len(text) - CONTEXT), BATCH)
    batch = [text[start:start + CONTEXT + 1] for start in starts]
    augment(batch)
    tokens = torch.tensor(batch).to("cuda")
    logits = model(tokens[:, :-1])
    loss = F.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


def main() -> None:
    text = random.choices(range(VOCABULARY), k=1_000_000)
    model = GPT().to("cuda")
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4, fused=True)
    for step in range(STEPS):
        loss = train_step(model, optimizer, text)
        print(f"step {step}: loss {loss:.3f}")


if __name__ == "__main__":
    main()
