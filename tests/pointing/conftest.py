import cv2
import numpy as np
import pytest

import popout

BALL, BLOCK = (70, 90), (220, 100)


@pytest.fixture(scope="package")
def toys():
    """A red ball and a blue block on grainy grey, with the mask of each."""
    ball, block = np.zeros((2, 200, 300), np.uint8)
    cv2.circle(ball, BALL, 45, 1, cv2.FILLED)
    block[50:150, 180:260] = 1
    photo = np.full((200, 300, 3), 170.0)
    photo[ball > 0], photo[block > 0] = (210, 40, 30), (30, 60, 190)
    photo = cv2.GaussianBlur(photo, (0, 0), 0.7) + np.random.default_rng(0).normal(
        0, 3, photo.shape
    )
    return photo.clip(0, 255).astype(np.uint8), ball > 0, block > 0


@pytest.fixture(scope="package")
def both(toys, sam_weights):
    """Shared, so that the photo is analysed only once."""
    return popout.detect(toys[0], threads=1)


def iou(first, second):
    return (first & second).sum() / (first | second).sum()
