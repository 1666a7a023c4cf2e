"""Write tests/samples/output_paths.json: steps of PyTorch on models with several outputs, to test against."""

import json
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import torch

STEPS, ETA, L2, BATCH = 6, 0.2, 0.01, 4
OPTIMIZERS: dict[str, Any] = {
    "gd": torch.optim.SGD,
    "momentum": lambda parameters, lr: torch.optim.SGD(parameters, lr, momentum=0.9),
    "nesterov": lambda parameters, lr: torch.optim.SGD(parameters, lr, momentum=0.9, nesterov=True),
    "adagrad": torch.optim.Adagrad,
    "rmsprop": torch.optim.RMSprop,
    "adam": torch.optim.Adam,
    "adamw": torch.optim.AdamW,
}
MODELS = {
    "softmax": (2, 3),
    "softmax-network": (2, 3, 3),
    "sigmoid-network": (2, 3, 2),
    "identity-network": (2, 3, 2),
}

random = np.random.RandomState(0)
x, classes, amounts = random.normal(size=(12, 2)).round(2), np.arange(12) % 3, random.rand(12, 2).round(2)


def loss_of(name: str, layers: list[Any], rows: Any) -> Any:
    values = torch.tensor(x[rows])
    for depth, layer in enumerate(layers):
        values = (torch.nn.functional.softplus(values) if depth else values) @ layer[:, 1:].T + layer[:, 0]
    if name.startswith("softmax"):
        return torch.nn.functional.cross_entropy(values, torch.tensor(classes[rows]))
    errors = (values.sigmoid() if name.startswith("sigmoid") else values) - torch.tensor(amounts[rows])
    return errors.square().sum(dim=1).mean()


def run(name: str, start: Any, optimizer: str, size: int, l2: float) -> dict[str, object]:
    sizes = MODELS[name]
    shapes = [(units, inputs + 1) for inputs, units in pairwise(sizes)]
    parts = np.split(start, np.cumsum([a * b for a, b in shapes])[:-1])
    layers = [
        torch.tensor(part.reshape(shape), requires_grad=True)
        for part, shape in zip(parts, shapes, strict=True)
    ]
    rule, gradients = OPTIMIZERS[optimizer](layers, lr=ETA), []
    for step in range(STEPS):
        rule.zero_grad()
        rows = (step * size + np.arange(size)) % len(x)
        (loss_of(name, layers, rows) + l2 * sum(layer[:, 1:].square().sum() for layer in layers)).backward()
        gradients.append(torch.cat([layer.grad.ravel() for layer in layers]).tolist())
        rule.step()
    theta = torch.cat([layer.detach().ravel() for layer in layers]).tolist()
    return {"gradient": np.round(gradients[0], 9).tolist(), "theta": np.round(theta, 9).tolist()}


runs, starts = [], {}
for name, sizes in MODELS.items():
    starts[name] = random.normal(0, 0.5, sum((a + 1) * b for a, b in pairwise(sizes))).round(2)
    for optimizer, (size, l2) in product(OPTIMIZERS, ((len(x), 0.0), (BATCH, L2))):
        own = {"model": name, "optimizer": optimizer, "batch_size": size, "l2": l2}
        runs.append(own | run(name, starts[name], optimizer, size, l2))
sample = {
    "torch": torch.__version__,
    "eta": ETA,
    "steps": STEPS,
    "x": x.tolist(),
    "classes": classes.tolist(),
}
sample |= {"amounts": amounts.tolist(), "starts": {name: each.tolist() for name, each in starts.items()}}
path = Path(__file__).parents[1] / "tests/samples/output_paths.json"
path.write_text(json.dumps(sample | {"runs": runs}) + "\n", encoding="utf-8")
