import numpy as np
import pytest

from popout.features.perceptrons import Perceptron, Perceptrons


@pytest.mark.parametrize("count", [0, 1, 20_000])
def test_a_stored_perceptron_gives_of_raw_cues_what_it_gave_of_standardised_ones(count):
    random = np.random.default_rng(0)
    shapes = (5, 8), 8, 8, 1, 5, (count, 5)
    first, biases, second, bias, mean, cues = (random.normal(size=shape) for shape in shapes)
    spread = random.uniform(0.5, 2, 5)
    expected = np.maximum((cues - mean) / spread @ first + biases, 0) @ second + bias
    stored = Perceptron(first, biases, second, bias).for_raw_cues(mean, spread).arrays("some")
    np.testing.assert_allclose(Perceptrons(stored)("some", cues)[:, 0], expected, atol=1e-4)
