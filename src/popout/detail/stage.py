"""From a coarse map to alpha: frame the subject, look again, decide each pixel, and enlarge."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.detail.enlarging import enlarged, levels
from popout.detail.evidence import COARSE, UNLIKE, evidence
from popout.detail.strays import without_strays
from popout.detail.tidying import tidied, veils, verdicts, within_reach
from popout.detail.views import Viewer, blended
from popout.features.maps import resized, with_at_most
from popout.features.odds import logit, sigmoid
from popout.io.limits import Size
from popout.io.photo import Pixels
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.outputs.objects import find_objects, only

# Room around the map's subject for the thin parts that it missed.
MARGIN = "25%"
MOST_PIXELS = 560_000
MOST_VEILED_PIXELS = 100_000
LEAST_SIDE, MOST_ENLARGEMENT = 288, 4
STRIDE = 32
SECOND_VIEW_SHARE = 0.5
SURE, BROAD = 2, 0.06
HAZE = 0.02


@dataclass(frozen=True)
class DetailStage:
    """The matting of every cut-out. It pickles, and loads its networks when first called.

    `viewer` loads the saliency network that made the map. With one, the stage may add and remove
    whole parts. Without, the map may show any kind of thing, so only its edge is moved.
    """

    hardware: Hardware
    viewer: Callable[[Hardware], Viewer] | None = None

    def __call__(self, photo: Pixels, saliency: FloatArray) -> UInt8Array:
        """Alpha at the photo's size. `saliency` is cut at 1/2, and is no larger than the photo."""
        if self.viewer and photo.alpha is not None and photo.is_cut_out:
            return photo.alpha
        if not self.viewer:
            saliency = only(find_objects(saliency, 0.5), saliency, 0.5)
        alpha = np.zeros(photo.size[::-1], np.uint8)
        if (saliency > 0.5).any():
            box = self.frame(saliency, photo.size)
            rgb = photo.flattened()[box.window]
            small = self._matte(_at_learned_scale(rgb), saliency, box, photo.size)
            alpha[box.window] = enlarged(small, rgb, self.hardware)
        return alpha

    def frame(self, saliency: FloatArray, photo_size: Size) -> Box:
        """The part of the photo in which the stage works."""
        box = bounds(saliency > 0.3).scaled(_size(saliency), photo_size)
        return box.grown(MARGIN if self.viewer else 0, photo_size).grown(16, photo_size)

    def _matte(
        self, picture: UInt8Array, saliency: FloatArray, box: Box, photo_size: Size
    ) -> UInt8Array:
        """The alpha of `picture`, which shows a `box` of the photo."""
        width, height = _size(picture)
        coarse = _part(saliency, photo_size, box, (-(-width // 2), -(-height // 2)))
        if self.viewer:
            coarse = _with_second_view(self.viewer(self.hardware), picture, coarse)
        planes = evidence(picture, coarse)
        shares, unlike = (np.ascontiguousarray(planes[..., plane]) for plane in (COARSE, UNLIKE))
        alpha = tidied(self._without_veils(picture, self._decided(planes)), shares, unlike)
        if self.viewer:
            return self._without_strays(planes, alpha)
        map_pixel = photo_size[0] / saliency.shape[1] * width / box.size[0]
        return within_reach(alpha, shares, map_pixel)

    def _without_strays(self, planes: UInt8Array, alpha: UInt8Array) -> UInt8Array:
        return without_strays(planes, alpha)

    def _without_veils(self, picture: UInt8Array, alpha: UInt8Array) -> UInt8Array:
        """Where the network could not decide, it is told a verdict and draws the edge again."""
        veiled = veils(alpha)
        if veiled.any():
            window = bounds(veiled).grown(STRIDE, _size(alpha)).window
            first = alpha[window]
            part = np.ascontiguousarray(with_at_most(picture[window], MOST_VEILED_PIXELS))
            told = verdicts(part, resized(first, _size(part)))
            second = resized(self._decided(evidence(part, told)), _size(first))
            share = veiled[window] / np.float32(255)
            alpha[window] = cv2.blendLinear(second, first, share, 1 - share)
        return alpha

    def _decided(self, planes: UInt8Array) -> UInt8Array:
        height, width = planes.shape[:2]
        padding = (0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REFLECT)
        network = shipped_network("detail", self.hardware)
        (logits,) = network(planes=cv2.copyMakeBorder(planes, *padding)[None])
        return levels(sigmoid(logits[0, 0, :height, :width]), HAZE)


def _size(picture: UInt8Array | FloatArray) -> Size:
    return picture.shape[1], picture.shape[0]


def _at_learned_scale(rgb: UInt8Array) -> UInt8Array:
    enlargement = min(max(1, LEAST_SIDE / max(_size(rgb))), MOST_ENLARGEMENT)
    return with_at_most(rgb, MOST_PIXELS, enlargement)


def _part(saliency: FloatArray, photo_size: Size, box: Box, size: Size) -> FloatArray:
    """What a map of the whole photo shows in a box, at `size`."""
    # With a window it is always sampled bilinearly, and never averaged.
    return Grid(box, size).taken(saliency, Box(0, 0, *photo_size), Box(0, 0, *size))


def _with_second_view(viewer: Viewer, picture: UInt8Array, coarse: FloatArray) -> FloatArray:
    second = resized(viewer.mirrored(picture, viewer.fine_cells), _size(coarse))
    first = logit(coarse, 2e-3)
    # Half of a large disputed part would be worse than either verdict. The first saw the context.
    disputed = ((first > SURE) & (second < 0)) * np.uint8(255)
    broad = np.ones((max(3, round(BROAD * max(coarse.shape))),) * 2, np.uint8)
    overruled = np.minimum(cv2.dilate(cv2.erode(disputed, broad), broad, iterations=3), disputed)
    second = np.where(overruled, first, second)
    return sigmoid(blended(first, second, SECOND_VIEW_SHARE))
