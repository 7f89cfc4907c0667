"""The one result type."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PIL import Image

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import from_levels
from popout.io.encode import encode
from popout.io.limits import Size
from popout.io.photo import WORKING_PIXELS, Source
from popout.outputs.background import Background, Colour, padding
from popout.outputs.composition import Composition, enlargement
from popout.outputs.confidence import Confidence, clear_share, known
from popout.outputs.crop import cropped
from popout.outputs.faces import FaceFinder
from popout.outputs.framer import Framer
from popout.outputs.framing import Loss
from popout.outputs.geometry import Aspect, Box, Margin, Share, pixel_size
from popout.outputs.glance import Glance
from popout.outputs.objects import Object, kept_count
from popout.outputs.overlay import grey_levels, heat_map, overlaid
from popout.outputs.placement import DEFAULT_FILL
from popout.outputs.segmentation import Segmentation
from popout.outputs.window import TIGHT_MARGIN, WindowChoice
from popout.pointing.coordinates import Place, Points
from popout.pointing.pointer import Pointer


class Subject:
    """What a method found in a photo. Anything at the photo's full size is made when asked for.

    `detect`, `refine`, `from_mask` and a `Pipeline` return it. Arrays have the height and width of
    the upright photo, points are (x, y) in its pixels, and pictures are PIL images in RGB, RGBA or
    grey. It never changes, and threads may share it.

    Parameters
    ----------
    segmentation : Segmentation
        The photo with its map, threshold and matte. Its photo and its threshold are kept as the
        attributes `photo` and `threshold`.
    confidence : callable
        Gives `confidence` from the map, which is stretched so that the threshold lies at 1/2.
    face_finder : callable, optional
        Finds the faces from the photo and the mask, when they are first needed.
    glance : callable, optional
        Gives a coarse segmentation of the photo and a finder of its faces, which then place the
        largest window of a crop. It gives None where it sees too little for that.

    Examples
    --------
    >>> import popout
    >>> subject = popout.detect("examples/coffee.jpg")
    >>> subject.found, 0 < subject.confidence <= 1
    (True, True)
    >>> subject.map.shape, subject.map.dtype
    ((400, 600), dtype('float32'))
    >>> x, y = subject.focus
    >>> box = subject.objects[0].box
    >>> box.left <= x < box.right and box.top <= y < box.bottom
    True
    """

    def __init__(
        self,
        segmentation: Segmentation,
        confidence: Confidence = clear_share,
        face_finder: FaceFinder | None = None,
        glance: Glance | None = None,
    ) -> None:
        self.segmentation = segmentation
        self.photo, self.threshold = segmentation.photo, segmentation.threshold
        self.framer = Framer(segmentation, face_finder or FaceFinder())
        self._pointer = Pointer(self.photo, self.framer.face_finder.hardware)
        self._confidence, self._glance = confidence, glance
        self._whole: Subject | None = None
        self._glanced: Subject | None = None
        self._map: FloatArray | None = None
        self._kept_confidence: float | None = None

    def __getstate__(self) -> dict[str, object]:
        """Without the full-size map, which is quicker to make than to send."""
        return {**vars(self), "_map": None}

    @property
    def map(self) -> FloatArray:
        """Saliency in 0..1, with the height and width of the upright photo."""
        if self._map is None:
            self._map = self.segmentation.full_map()
        return self._map

    def mask(self, threshold: float | None = None) -> BoolArray:
        """Where the map exceeds a threshold.

        Parameters
        ----------
        threshold : float, optional
            From 0 to 1. By default the method's own.

        Returns
        -------
        bool array, height x width

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.mask().shape, bool(subject.mask(0.9).sum() < subject.mask(0.1).sum())
        ((400, 600), True)
        """
        return self.map > (self.threshold if threshold is None else threshold)

    def alpha(self) -> FloatArray:
        """The matte: how much of each pixel is subject. It is the alpha of `cutout`.

        It is computed once, and kept for later calls and cut-outs.

        Returns
        -------
        float32 array, height x width
            In 0..1, and all 0 if no subject was found.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> alpha = subject.alpha()
        >>> alpha.shape, float(alpha.min()), float(alpha.max())
        ((400, 600), 0.0, 1.0)
        """
        return from_levels(self.segmentation.alpha())

    @property
    def found(self) -> bool:
        """Whether the photo has a subject: more than specks lie above the threshold."""
        return bool(self.segmentation.pieces())

    @property
    def objects(self) -> list[Object]:
        """The separate pieces of the mask, largest first, without specks."""
        return self.segmentation.objects()

    @property
    def confidence(self) -> float:
        """From 0 to 1, and 0 if nothing is found. Below 0.85 the result is doubtful."""
        if self._whole is not None and self.found:
            return self._whole.confidence
        if self._kept_confidence is None:
            centred = self.segmentation.centred_map()
            self._kept_confidence = self._confidence(centred) if self.found else 0.0
        return self._kept_confidence

    @property
    def faces(self) -> list[Box]:
        """The subject's faces, of people and of animals, the most prominent first."""
        return self.framer.faces().boxes()

    @property
    def focus(self) -> tuple[int, int]:
        """The (x, y) to keep in view: the middle of the first face, if there is one.

        Otherwise it is in the upper middle of the largest object, or the photo's centre.
        """
        if not self.faces:
            return self.segmentation.focus()
        left, top, right, bottom = self.faces[0]
        return (left + right) // 2, (top + bottom) // 2

    def keep(self, objects: int | Literal["largest", "all"] = "largest") -> "Subject":
        """A result with only some of the objects. This one does not change.

        Parameters
        ----------
        objects : {"largest", "all"} or int
            A number keeps that many of the largest.

        Returns
        -------
        Subject

        Raises
        ------
        SettingError
            `objects` is neither of the words, nor a number from 1.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> len(subject.keep("largest").objects)
        1
        """
        count = kept_count(objects)
        if count is None or not self.found:
            return self
        return self._part(self.segmentation.largest(count))

    def _derived(self, segmentation: Segmentation) -> "Subject":
        """What the user chose by hand in the same photo, which leaves no doubt."""
        faces = replace(self.framer.face_finder, trusts_mask=True)
        derived = Subject(segmentation, partial(known, 1.0), faces)
        derived._pointer = self._pointer
        return derived

    def _part(self, segmentation: Segmentation) -> "Subject":
        """Some of the objects, with the confidence of the whole."""
        part = self._derived(segmentation)
        part._whole = self._whole or self
        return part

    def select(self, at: Points = (), box: Place | None = None) -> "Subject":
        """A result with only what is pointed at, whatever was found before.

        The first call downloads SAM 2.1 (156 MB) if it is not cached, and analyses the photo.

        Parameters
        ----------
        at : points
            On the object, or on each of several: `[(410, 620)]`, or in percent `["50%,40%"]`.
        box : four numbers or str, optional
            Around the object: left, top, right and bottom, in pixels or percent.

        Returns
        -------
        Subject

        Raises
        ------
        InputError
            A point or the whole box lies outside the photo, or the photo is transparent at a point.
        SettingError
            Neither is given, or one is malformed.
        ModelError
            The network is not cached and cannot be downloaded.

        Examples
        --------
        >>> import popout
        >>> spoon = popout.detect("examples/coffee.jpg").select(box=(320, 60, 430, 330))
        >>> bool(spoon.mask()[280, 365]), bool(spoon.mask()[130, 290])
        (True, False)
        """
        return self._derived(self._pointer.select(at, box))

    def edit(self, add: Points = (), remove: Points = ()) -> "Subject":
        """This result, plus or minus the part under each point. The rest stays as it is.

        Parameters
        ----------
        add, remove : points
            As `select` takes them. Each of these pixels ends as you say, after later edits too.

        Returns
        -------
        Subject

        Raises
        ------
        InputError
            A point lies outside the photo.
        SettingError
            A point is malformed, or is in both lists.
        ModelError
            The network is not cached and cannot be downloaded.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> less = subject.edit(remove=[(365, 280)])
        >>> float(subject.alpha()[280, 365]), float(less.alpha()[280, 365])
        (1.0, 0.0)
        """
        edited = self._pointer.edit(self.segmentation, add, remove)
        return self if edited is None else self._derived(edited)

    def paint(self, strokes: Source) -> "Subject":
        """This result, with brush strokes that are obeyed as they are. It needs no download.

        Parameters
        ----------
        strokes : path, bytes, PIL image or array
            An RGBA picture with the photo's aspect, at any size. Opaque white adds, opaque black
            removes, and where it is transparent the result keeps its fine edges.

        Returns
        -------
        Subject

        Raises
        ------
        InputError
            The picture cannot be read, or has another aspect.

        Examples
        --------
        >>> import popout
        >>> from PIL import Image
        >>> strokes = Image.new("RGBA", (600, 400))
        >>> strokes.paste("white", (0, 0, 20, 20))
        >>> float(popout.detect("examples/coffee.jpg").paint(strokes).alpha()[5, 5])
        1.0
        """
        return self._derived(self._pointer.paint(self.segmentation, strokes))

    def split(self) -> list["Subject"]:
        """A result for each of `objects`. They share one matte, which is computed only once.

        Returns
        -------
        list of Subject
            The largest first.

        Examples
        --------
        >>> import popout
        >>> largest, *others = popout.detect("examples/coffee.jpg").split()
        >>> largest.cutout(canvas=(200, 200)).size
        (200, 200)
        """
        return [self._part(part) for part in self.segmentation.split()]

    def map_image(self) -> Image.Image:
        """The map as a picture.

        Returns
        -------
        PIL image
            8-bit grey, of the photo's size.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.map_image().mode
        'L'
        """
        return Image.fromarray(grey_levels(self.map))

    def mask_image(self) -> Image.Image:
        """The mask as a picture.

        Returns
        -------
        PIL image
            8-bit grey of 0 and 255, of the photo's size.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> [level for _, level in subject.mask_image().getcolors()]
        [0, 255]
        """
        return Image.fromarray(self.mask() * np.uint8(255))

    def alpha_image(self) -> Image.Image:
        """The matte as a picture.

        Returns
        -------
        PIL image
            8-bit grey, of the photo's size.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.alpha_image().tobytes() == subject.cutout().getchannel("A").tobytes()
        True
        """
        return Image.fromarray(self.segmentation.alpha().copy())  # The picture shares its memory.

    def overlay(self) -> Image.Image:
        """The map as a heat map on the photo.

        Returns
        -------
        PIL image
            RGB, of the photo's size.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.overlay().size
        (600, 400)
        """
        return overlaid(self.photo.pixels(), self.segmentation.working_map)

    def cutout(
        self,
        background: Background = None,
        *,
        trim: bool | None = None,
        margin: Margin = 0,
        canvas: Size | str | None = None,
        fill: Share = DEFAULT_FILL,
        shadow: bool = False,
    ) -> Image.Image:
        """The subject without its background.

        Parameters
        ----------
        background : str, tuple, path, bytes, PIL image or array, optional
            Transparent by default. `"blur"` blurs the photo's own. A colour is `"white"`,
            `"#20a040"` or an RGB tuple. A picture, or an RGB array, is scaled to cover the result.
        trim : bool, optional
            Crop the result to the subject. By default it is trimmed if you give a `margin`.
        margin : int or str
            What `trim` leaves around the subject, as far as the photo reaches: pixels, or a share
            of the subject's longer side such as `"5%"`.
        canvas : pair or str, optional
            `(2000, 2000)` or `"2000x2000"`: the size of the result, with the whole subject in its
            middle. A subject that the photo's edge cuts stays against that edge.
        fill : str or float
            How much of the canvas's width or height the subject takes: `"85%"` or 0.85.
        shadow : bool
            Add a soft shadow where the subject meets the ground.

        Returns
        -------
        PIL image
            RGBA with straight alpha, or RGB on a background. Its `info` holds the photo's colour
            profile, DPI and credit; `save(path, **image.info)` writes them.

        Raises
        ------
        InputError
            No subject was found, or the background's picture cannot be read.
        SettingError
            An argument is malformed, or a `canvas` is given with `trim` or `margin`.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.cutout().mode, subject.cutout().size
        ('RGBA', (600, 400))
        >>> subject.cutout("white", margin="5%").mode
        'RGB'
        >>> subject.cutout("white", canvas=(800, 800), fill="85%", shadow=True).size
        (800, 800)
        """
        trims = bool(margin) if trim is None else trim
        return Composition(background, trims, margin, canvas, fill, shadow)(self.segmentation)

    def enlargement(self, canvas: Size | str, fill: Share = DEFAULT_FILL) -> float:
        """How many times `cutout` enlarges the subject for a canvas. Above 2 it looks soft.

        Parameters
        ----------
        canvas, fill
            As for `cutout`.

        Returns
        -------
        float
            Below 1 if the subject is shrunk, and 0 if there is none.

        Raises
        ------
        SettingError
            An argument is malformed.

        Examples
        --------
        >>> import popout
        >>> popout.detect("examples/coffee.jpg").enlargement((2000, 2000)) > 2
        True
        """
        return enlargement(self.segmentation, canvas, fill)

    def crop_box(
        self,
        aspect: Aspect | None = None,
        *,
        tight: bool = False,
        margin: Margin = TIGHT_MARGIN,
        favour_top: bool = True,
        head: bool = False,
        pad: bool = False,
    ) -> Box:
        """The window of a crop around the subject. With no subject it is centred.

        Parameters
        ----------
        aspect : str, pair or float, optional
            Width to height: `"9:16"`, `(9, 16)` or `0.5625`. The window is the largest of that
            shape. It keeps the faces, then the heads, then as much of the subject as it can.
        tight : bool
            Take the smallest window that holds the subject and its margin. That needs no aspect.
        margin : int or str
            For `tight`: pixels, or a share of the subject's longer side such as `"5%"`.
        favour_top : bool
            Give up some of the subject to keep its faces or, if it has none, its top. False keeps
            the most area.
        head : bool
            Frame head and shoulders, by default in a square. With no face, the window is as usual.
        pad : bool
            Let the window reach beyond the photo where it would otherwise cut the subject.

        Returns
        -------
        Box

        Raises
        ------
        SettingError
            An argument is malformed, none of `aspect`, `tight` and `head` is given, or both of the
            last two are.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.crop_box("9:16").size
        (225, 400)
        """
        choice = WindowChoice(aspect, tight, margin, favour_top, head, pad)
        if choice.leaves_none(self.photo.size):  # Not even a glance is needed.
            return Box(0, 0, *self.photo.size)
        return window_basis(self, choice).framer.placing(choice).window(choice)

    def loss(self, box: Box) -> Loss:
        """What a crop to this box leaves out.

        Parameters
        ----------
        box : Box
            From `crop_box`, or any left, top, right and bottom.

        Returns
        -------
        Loss
            The `share` of the subject's area, and the `faces` that are not whole.

        Raises
        ------
        TypeError
            The box is not four numbers.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/astronaut.jpg")
        >>> loss = subject.loss(subject.crop_box("16:9"))
        >>> loss.share > 0.3, loss.faces
        (True, [])
        """
        return self.framer.layout().loss(Box(*map(round, box)))

    def crop(
        self,
        aspect: Aspect | None = None,
        *,
        size: Size | str | None = None,
        tight: bool = False,
        margin: Margin = TIGHT_MARGIN,
        favour_top: bool = True,
        head: bool = False,
        pad: str | Colour | None = None,
    ) -> Image.Image:
        """The part of the photo that `crop_box` chooses.

        Parameters
        ----------
        aspect : str, pair or float, optional
            Width to height: `"9:16"`, `(9, 16)` or `0.5625`.
        size : pair or str, optional
            `(1080, 1920)` or `"1080x1920"`. The crop is resized to fit it, without distortion.
            Alone, it is also the aspect.
        tight, margin, favour_top, head
            As for `crop_box`.
        pad : str or tuple, optional
            `"blur"` or a colour. Where the subject would be cut, the crop takes it all in, and this
            fills what lies beyond the photo.

        Returns
        -------
        PIL image
            RGB, or RGBA if the photo is transparent in places.

        Raises
        ------
        SettingError
            An argument is malformed, or none of `aspect`, `size`, `tight` and `head` is given.

        Examples
        --------
        >>> import popout
        >>> subject = popout.detect("examples/coffee.jpg")
        >>> subject.crop("1:1").size, subject.crop(size=(90, 160)).size
        ((400, 400), (90, 160))
        >>> popout.detect("examples/astronaut.jpg").crop(size=(128, 128), head=True).size
        (128, 128)
        """
        target = None if size is None else pixel_size(size)
        aspect = target if aspect is None else aspect
        filler = padding(pad)
        box = self.crop_box(
            aspect, tight=tight, margin=margin, favour_top=favour_top, head=head, pad=bool(filler)
        )
        return next(cropped(self.photo, [(box, aspect)], target, filler))

    def __repr__(self) -> str:
        width, height = self.photo.size
        return f"<Subject {width}x{height} found={self.found} confidence={self.confidence:.2f}>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows: the photo, small, beside its heat map."""
        rgb = self.photo.reduced(WORKING_PIXELS)
        heat = heat_map(rgb, self.segmentation.working_map)
        return encode(Image.fromarray(np.hstack([rgb, heat])), "png")


def window_basis(subject: Subject, choice: WindowChoice) -> Subject:
    """The result that places a window. The largest needs no outline, so a glance may serve."""
    if choice.pad or not choice.is_largest:
        return subject
    if (glance := subject._glance) is not None:
        if framer := glance(subject.segmentation):
            glanced = Subject(framer.segmentation, face_finder=framer.face_finder)
            glanced.framer = framer
            subject._glanced = glanced
        subject._glance = None
    return subject._glanced or subject
