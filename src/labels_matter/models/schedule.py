"""The learning rate through a stage."""

import math

from labels_matter.study.network import Training


def learning_rate(training: Training, epochs: float) -> float:
    """After so many epochs, which need not be whole."""
    if epochs < training.warmup_epochs:
        return training.learning_rate * epochs / training.warmup_epochs
    if not training.horizon:
        return training.learning_rate
    done = (epochs - training.warmup_epochs) / (training.horizon - training.warmup_epochs)
    return training.learning_rate * (1 + math.cos(math.pi * done)) / 2
