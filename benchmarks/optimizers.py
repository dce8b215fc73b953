"""What `tune` would cost with torch's optimisers in place of its own Adam."""

import argparse
import time
from unittest.mock import patch

import torch
from measure import print_table

import wordspectra as ws
from wordspectra.tasks.adam import Adam


class TorchAdam:
    """The fused Adam for dense gradients, and SparseAdam for the tables."""

    def __init__(self, rates):
        self.rates, self.optimizers = rates, []

    def step(self, scale):
        if not self.optimizers:
            groups = {False: [], True: []}
            for weights, (rate, epsilon) in self.rates.items():
                groups[weights.grad.is_sparse].append(
                    {"params": [weights], "rate": rate, "eps": epsilon}
                )
            self.optimizers = [
                torch.optim.Adam(groups[False], fused=True),
                torch.optim.SparseAdam(groups[True]),
            ]
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = scale * group["rate"]
            optimizer.step()
            optimizer.zero_grad()


def cpu_seconds(optimizer, vectors, **options):
    with patch("wordspectra.tasks.fitting.Adam", optimizer):
        started = time.process_time()
        ws.tune(vectors, threads=1, **options)
        return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors")
    parser.add_argument("task", choices=["ner", "sentiment"])
    parser.add_argument("train")
    parser.add_argument("--epochs", type=int)
    options = vars(parser.parse_args())
    vectors = ws.load(options.pop("vectors"))
    cpu_seconds(Adam, vectors, **options | {"epochs": 1})  # loads the kernels
    rows = (
        [optimizer.__name__, f"{cpu_seconds(optimizer, vectors, **options):.1f}"]
        for optimizer in (Adam, TorchAdam)
    )
    print_table(["optimiser", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
