import numpy as np
from skimage.color import rgb2lab

from popout.features.colour import LIGHTNESS_SCALE, grey_bytes, lab_bytes


def test_lab_matches_scikit_image(noise):
    lab = (lab_bytes(noise) - np.array([0, 128, 128])) / (LIGHTNESS_SCALE, 1, 1)
    # OpenCV's 8-bit tables are coarsest near black.
    np.testing.assert_allclose(lab, rgb2lab(noise), atol=2)


def test_lab_of_black_and_white():
    lab = lab_bytes(np.array([[[0, 0, 0], [255, 255, 255]]], np.uint8))
    assert lab.tolist() == [[[0, 128, 128], [255, 128, 128]]]


def test_grey_is_luma(noise):
    np.testing.assert_allclose(grey_bytes(noise), noise @ (0.299, 0.587, 0.114), atol=0.51)
