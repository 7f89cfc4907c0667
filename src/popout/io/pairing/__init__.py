"""Pairing photos, masks and maps: folders by name, and sequences by position."""

from popout.io.pairing.maps import MapPair, pair_maps
from popout.io.pairing.photos import Pair, pair, pair_labels, pair_places
from popout.io.pairing.sequences import Sources, as_list, by_position

__all__ = [
    "MapPair",
    "Pair",
    "Sources",
    "as_list",
    "by_position",
    "pair",
    "pair_labels",
    "pair_maps",
    "pair_places",
]
