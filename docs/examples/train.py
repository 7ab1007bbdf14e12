"""Trains a small classifier on made-up data. docs/walkthrough.md finds out why it is slow."""

import torch
from torch import nn


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(256, 256) for _ in range(3))
        self.head = nn.Linear(256, 1000)

    def forward(self, x):
        for layer in self.layers:
            x = x + torch.relu(layer(x))
        return self.head(x)


def count_correct(scores, labels):
    predictions = [row.index(max(row)) for row in scores.tolist()]
    return sum(prediction == label for prediction, label in zip(predictions, labels.tolist()))


torch.manual_seed(0)
model = Classifier()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
inputs, labels = torch.randn(512, 256), torch.randint(1000, (512,))
for step in range(60):
    scores = model(inputs)
    loss = nn.functional.cross_entropy(scores, labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    correct = count_correct(scores, labels)
print(f"{correct} of {len(labels)} correct")
