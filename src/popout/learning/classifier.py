"""The small network that turns a pixel's cues into the probability of the subject."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from popout.arrays import Floats
from popout.features.odds import sigmoid
from popout.learning.sample import Sample

HIDDEN = 24
STEPS = 600
BATCH = 256
LEARNING_RATE = 0.02
DECAY = 5e-3
PIXELS_PER_EXAMPLE = 4000
PIXELS_AT_ONCE = 8192
RIM = 9
SUFFICIENT_DICE = 0.85
PLAIN_SLOPE = 12
UNSEEN_LOG_ODDS = 1


@dataclass(frozen=True, eq=False)
class Classifier:
    """One hidden layer of rectified units."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: Floats

    def hidden(self, rows: Floats) -> Floats:
        return np.maximum(rows @ self.hidden_weights + self.hidden_biases, 0)

    def output(self, hidden: Floats) -> Floats:
        return sigmoid(hidden @ self.output_weights + self.output_bias)

    def __call__(self, cues: Floats) -> Floats:
        """The probability for each column of `cues`."""
        parts = np.array_split(cues, -(-cues.shape[1] // PIXELS_AT_ONCE), axis=1)
        return np.concatenate([self.output(self.hidden(part.T)) for part in parts])


def pixel_sample(cues: Floats, mask: Floats, fold: int, random: np.random.Generator) -> Sample:
    """Pixels of an example: some from anywhere, most from where the subject is or seems to be."""
    around = cv2.dilate(mask, np.ones((RIM, RIM))).ravel()
    parts = (np.ones(mask.size), cues[0].clip(0).astype(float), around.astype(float))
    chances = sum(part / (part.sum() + 1) for part in parts)
    chosen = np.searchsorted(
        np.cumsum(chances), random.random(PIXELS_PER_EXAMPLE) * np.sum(chances)
    )
    chosen = chosen.clip(max=mask.size - 1)
    weights = np.ones(len(chosen), np.float32)
    return Sample.of_example(cues[:, chosen].T, mask.reshape(-1, 1)[chosen], weights, fold)


def fit_classifier(pixels: Sample, without_fold: int | None = None) -> Classifier:
    """Minimises cross-entropy with Adam."""
    # Every fit starts alike, so a threshold found with some folds suits the fit to all.
    random = np.random.default_rng(0)
    used = pixels.folds != without_fold
    rows, targets = pixels.inputs[used].astype(np.float32), pixels.targets[used, 0]
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + np.float32(0.05)
    rows = (rows - centre) / spread
    chances = pixels.weights[used].astype(float)
    batches = random.choice(len(rows), (STEPS, BATCH), p=chances / chances.sum())

    shapes = ((rows.shape[1], HIDDEN), HIDDEN, HIDDEN, 1)
    parameters = [0.1 * random.standard_normal(shape, np.float32) for shape in shapes]
    network = Classifier(*parameters)
    momenta, energies = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    for step, batch in enumerate(batches):
        inputs = rows[batch]
        hidden = network.hidden(inputs)
        error = (network.output(hidden) - targets[batch]) / BATCH
        blame = error[:, None] * network.output_weights * (hidden > 0)
        gradients = (
            inputs.T @ blame + DECAY * network.hidden_weights,
            blame.sum(axis=0),
            error @ hidden + DECAY * network.output_weights,
            error.sum(),
        )
        rate = LEARNING_RATE * (1 - step / STEPS)
        for value, gradient, momentum, energy in zip(
            parameters, gradients, momenta, energies, strict=True
        ):
            momentum += 0.1 * (gradient - momentum)
            energy += 0.01 * (gradient**2 - energy)
            value -= rate * momentum / (np.sqrt(energy) + 1e-6)
    weights = network.hidden_weights / spread[:, None]
    return Classifier(weights, network.hidden_biases - centre @ weights, *parameters[2:])


def unvalidated_classifier(pixels: Sample) -> Classifier:
    """For a lone example, which was matched to itself and so makes every cue look reliable."""
    found, truth = pixels.inputs[:, 0] > 0.5, pixels.targets[:, 0] > 0.5
    if 2 * np.sum(found & truth) < SUFFICIENT_DICE * (found.sum() + truth.sum()):
        # Too thin for the transferred map alone. Other photos will match less well than this one.
        fitted = fit_classifier(pixels)
        return replace(fitted, output_bias=fitted.output_bias + UNSEEN_LOG_ODDS)
    first_cue = np.eye(pixels.inputs.shape[1], 1, dtype=np.float32)
    zero, slope = np.zeros(1, np.float32), np.full(1, PLAIN_SLOPE, np.float32)
    return Classifier(first_cue, zero, slope, slope * np.float32(-0.5))
