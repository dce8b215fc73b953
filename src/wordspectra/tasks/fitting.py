"""The training loop of every task."""

import math

from wordspectra.runtime.progress import stage
from wordspectra.tasks.adam import EPSILON, Adam
from wordspectra.tasks.layers import Random
from wordspectra.tasks.network import Network

_MOST_EPOCHS = 50


def fit[Example, Data](
    network: Network[Example, Data],
    train: Data,
    dev: Data,
    epochs: int | None,
    noise: Random,
    tolerance: float,
) -> tuple[int, list[float]]:
    """Train under a linearly falling rate, and keep the weights that scored best on `dev`.

    A score within `tolerance` of the best is a tie, which goes to the later epoch.
    Returns the epoch kept, from 1, and each epoch's score.
    """
    schedule, lengths = network.schedule, network.lengths(train)
    if epochs is None:
        steps = sum(1 for _ in network.batches(train, noise))
        epochs = max(schedule.epochs, min(math.ceil(schedule.fewest_steps / steps), _MOST_EPOCHS))
    rates = dict.fromkeys(network.parameters(), (schedule.rate, EPSILON))
    rates[network.table.shifts] = schedule.word_rate, schedule.word_damping
    optimizer = Adam(rates)
    history: list[float] = []
    done = 0
    with stage("Training", epochs * int(lengths.sum()), "words") as advance:
        for epoch in range(1, epochs + 1):
            for batch in network.batches(train, noise):
                network.add_gradients(train, batch, noise)
                optimizer.step(1 - done / (epochs * len(lengths)))
                done += len(batch)
                advance(int(lengths[batch].sum()))
            history.append(network.evaluate(dev)[0].value)
            if history[-1] >= max(history) - tolerance:
                best_epoch = epoch
                best = {name: values.clone() for name, values in network.state_dict().items()}
    network.load_state_dict(best)
    return best_epoch, history
