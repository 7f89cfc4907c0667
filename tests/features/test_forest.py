import numpy as np

from popout.features.forest import Forest


def test_mean_of_the_leaves_that_each_sample_reaches():
    forest = Forest(
        features=np.uint8([[0, 1, 1], [1, 0, 0]]),
        thresholds=np.float32([[0, 0, 5], [0, 9, 9]]),
        leaves=np.float32([[0, 2, 4, 6], [10, 20, 30, 40]]),
    )
    samples = np.float32([[0, 0], [-1, 1], [1, 1], [10, 6]])
    np.testing.assert_array_equal(forest(samples), [5, 16, 17, 23])
