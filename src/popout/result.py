"""The one result type."""

from popout.arrays import Bools, Floats
from popout.features.maps import resized
from popout.io.photo import Photo


class Subject:
    """What a method found in a photo."""

    def __init__(self, photo: Photo, working_map: Floats, threshold: float = 0.5) -> None:
        self.photo = photo
        self.threshold = threshold
        self._working_map = working_map
        self._map: Floats | None = None

    @property
    def map(self) -> Floats:
        """Saliency in 0..1, with the height and width of the upright photo."""
        if self._map is None:
            self._map = resized(self._working_map, self.photo.size)
        return self._map

    def mask(self, threshold: float | None = None) -> Bools:
        """Where the map exceeds `threshold`, by default the method's own."""
        return self.map > (self.threshold if threshold is None else threshold)
