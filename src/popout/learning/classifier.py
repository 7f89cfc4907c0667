"""The small network that turns a pixel's cues into the subject's probability, and its fitting."""

from dataclasses import replace

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.features.odds import sigmoid
from popout.features.perceptrons import Perceptron
from popout.learning.cues import SMOOTHED_MAP_CUES
from popout.learning.sample import FOLDS, Sample
from popout.learning.validation import THRESHOLDS, dice_curve

PIXELS_AT_ONCE = 2048
HIDDEN = 24
STEPS = 1000
BATCH = 512
LEARNING_RATE = 0.02
DECAY = 1e-3
PIXELS_PER_EXAMPLE = 4000
RIM = 9
SUFFICIENT_DICE = 0.85
MAP_SHARES = (1, 0.8, 0.6, 0.4, 0.2, 0.1)
MIDDLING = np.abs(THRESHOLDS - 0.5) < 0.21
MAP_SLOPE, MAP_MIDPOINT = 10, 0.45
UNSEEN_LOG_ODDS = 2


def _by_columns(rows: FloatArray, weights: FloatArray) -> FloatArray:
    """`rows @ weights`, for rows that lie in memory a cue at a time. So does the result."""
    return (weights.T @ rows.T).T


class Classifier(Perceptron):
    """A model's file holds its arrays under the names of its fields."""

    def __call__(self, cues: FloatArray) -> FloatArray:
        """The probability for each column of `cues`."""
        parts = np.array_split(cues.T, -(-cues.shape[1] // PIXELS_AT_ONCE))
        log_odds = [self.output(self.hidden(part, _by_columns), _by_columns) for part in parts]
        return sigmoid(np.concatenate(log_odds))


def pixel_sample(
    cues: FloatArray, mask: FloatArray, fold: int, random: np.random.Generator
) -> Sample:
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


def validated_classifiers(pixels: Sample) -> tuple[Classifier, list[Classifier]]:
    """The classifier of all the pixels, and for each fold one that has not seen it.

    With few photos the network learns their quirks, and the transferred map is better alone, while
    thin subjects need the network. Only held-out pixels can tell how to mix the two.
    """
    networks = [_fitted_network(pixels.rows(pixels.folds != fold)) for fold in range(FOLDS)]
    examples = [pixels.rows(rows) for rows in pixels.examples()]

    def held_out_dice(share: float) -> float:
        curves = [
            _dice_curve(_mixed_with_map(networks[each.folds[0]], share), each) for each in examples
        ]
        return float(np.mean(curves, axis=0).max())

    share = max(MAP_SHARES, key=held_out_dice)
    whole, *held_out = (
        _mixed_with_map(each, share) for each in (_fitted_network(pixels), *networks)
    )
    return whole, held_out


def unvalidated_classifier(pixels: Sample) -> Classifier:
    """For a lone example, which was matched to itself and so makes every cue look reliable."""
    network = _fitted_network(pixels)
    map_alone = _mixed_with_map(network, 1)
    if _dice_curve(map_alone, pixels)[MIDDLING].max() > SUFFICIENT_DICE:
        return map_alone
    # Other photos will match less well than this one did.
    return replace(network, output_bias=network.output_bias + UNSEEN_LOG_ODDS)


def _dice_curve(classifier: Classifier, pixels: Sample) -> FloatArray:
    return dice_curve(classifier(pixels.inputs.T.astype(np.float32)), pixels.targets[:, 0] > 0.5)


def _mixed_with_map(network: Classifier, share: float) -> Classifier:
    """Log-odds that come to `share` from the transferred map, through one more hidden unit."""
    unit = np.zeros((len(network.hidden_weights), 1), np.float32)
    unit[SMOOTHED_MAP_CUES] = 1
    return Classifier(
        np.hstack([network.hidden_weights, unit]),
        np.append(network.hidden_biases, np.float32(0)),
        np.append(network.output_weights * (1 - share), np.float32(share * MAP_SLOPE)),
        network.output_bias * np.float32(1 - share) - np.float32(share * MAP_SLOPE * MAP_MIDPOINT),
    )


def _fitted_network(pixels: Sample) -> Classifier:
    """Minimises cross-entropy with Adam."""
    # Every fit starts alike, so a threshold found with some folds suits the fit to all.
    random = np.random.default_rng(0)
    rows, targets = pixels.inputs.astype(np.float32), pixels.targets[:, 0]
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + np.float32(0.05)
    rows = (rows - centre) / spread
    chances = pixels.weights.astype(float)
    drawn = np.repeat(
        np.arange(len(rows)), random.multinomial(STEPS * BATCH, chances / chances.sum())
    )
    batches = random.permutation(drawn).reshape(STEPS, BATCH)

    # All parameters are views of one array, so that a step of Adam is only a few calls.
    sizes = (rows.shape[1] * HIDDEN, HIDDEN, HIDDEN, 1)
    values = 0.1 * random.standard_normal(sum(sizes), np.float32)
    first, *others = np.split(values, np.cumsum(sizes)[:-1])
    network = Classifier(first.reshape(-1, HIDDEN), *others)
    decay = np.repeat(np.float32(DECAY) * np.array([1, 0, 1, 0], np.float32), sizes)
    momentum, second_moment = np.zeros((2, len(values)), np.float32)
    ones = np.ones(BATCH, np.float32)
    for step, batch in enumerate(batches):
        inputs = rows.take(batch, axis=0)
        hidden = network.hidden(inputs, _by_columns).T
        error = (sigmoid(network.output(hidden.T, _by_columns)) - targets[batch]) / BATCH
        hidden_error = network.output_weights[:, None] * error * (hidden > 0)
        parts = (inputs.T @ hidden_error.T, hidden_error @ ones, hidden @ error, error.sum())
        gradient = np.concatenate(parts, axis=None) + decay * values
        momentum += 0.1 * (gradient - momentum)
        second_moment += 0.01 * (gradient**2 - second_moment)
        values -= LEARNING_RATE * (1 - step / STEPS) * momentum / (np.sqrt(second_moment) + 1e-6)
    return network.for_raw_cues(centre, spread)
