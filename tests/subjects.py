"""Results that are made from a known map, with no method."""

from popout import Subject
from popout.detail.stage import DetailStage
from popout.io.photo import Photo
from popout.networks.hardware import Hardware
from popout.outputs.segmentation import Detected


def with_map(image, saliency, threshold=0.5, matting=None, face_finder=None):
    detected = Detected(Photo(image), saliency, threshold, matting or DetailStage(Hardware()))
    return Subject(detected, face_finder=face_finder)
