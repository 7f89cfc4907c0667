"""The finished picture of a cut-out: placed on its canvas, with a shadow, before a backdrop."""

from PIL import Image

from popout.arrays import UInt8Array
from popout.errors import InputError, SettingError
from popout.io.limits import Size
from popout.io.photo import Pixels
from popout.outputs.background import Background, backdrop, composited, painted
from popout.outputs.cutout import cut_out
from popout.outputs.geometry import Margin, Share, fill_share, pixel_size
from popout.outputs.placement import Placement
from popout.outputs.segmentation import Segmentation
from popout.outputs.shadow import REACH, with_shadow


class Composition:
    """The arguments of `Subject.cutout`, checked. Call it with a segmentation."""

    def __init__(
        self,
        background: Background,
        trim: bool,
        margin: Margin,
        canvas: Size | str | None,
        fill: Share,
        shadow: bool,
    ) -> None:
        self._behind, self._fill = backdrop(background), fill_share(fill)
        self._canvas = None if canvas is None else pixel_size(canvas)
        self._trim, self._margin, self._shadow = trim, margin, shadow
        if self._canvas and trim:
            raise SettingError("choose trim or a canvas, not both")

    def __call__(self, segmentation: Segmentation) -> Image.Image:
        photo = segmentation.photo
        if not segmentation.pieces():
            raise InputError(
                f"{photo.name}: no subject found; another method or a model may find one"
            )
        pixels = photo.pixels()
        cutout = cut_out(pixels, segmentation.matte(pixels))
        alpha = cutout.alpha
        if alpha is None or not alpha.any():
            raise InputError(f"{photo.name}: the subject is too faint to cut out")
        place = self.placement(alpha, pixels.size)
        canvas = self.empty_canvas(pixels, alpha, place)
        del pixels
        return self.finished(cutout, place, canvas)

    @property
    def shows_the_photo(self) -> bool:
        """Whether the backdrop is made from the photo."""
        return self._behind == "blur"

    def empty_canvas(
        self, pixels: Pixels, alpha: UInt8Array, place: Placement
    ) -> Image.Image | None:
        """With nothing but the backdrop on it. None if that is transparent."""
        return None if self._behind is None else painted(self._behind, pixels, alpha, place)

    def finished(self, cutout: Pixels, place: Placement, canvas: Image.Image | None) -> Image.Image:
        """It draws on `canvas`."""
        front = with_shadow(place(cutout)) if self._shadow else place(cutout)
        return (front if canvas is None else composited(front, canvas)).image()

    def placement(self, alpha: UInt8Array, photo: Size) -> Placement:
        if self._canvas:
            return Placement.on_canvas(alpha, self._canvas, self._fill)
        if self._trim:
            return Placement.trimmed(alpha, self._margin, REACH if self._shadow else 0)
        return Placement.whole(photo)


def enlargement(segmentation: Segmentation, canvas: Size | str, fill: Share) -> float:
    """How many times a canvas enlarges the subject, or 0 if there is none."""
    size, share, alpha = pixel_size(canvas), fill_share(fill), segmentation.alpha()
    return Placement.on_canvas(alpha, size, share).scale if alpha.any() else 0.0
