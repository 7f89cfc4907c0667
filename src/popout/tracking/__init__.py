"""Following a subject through the frames of a clip, and moving a crop's window with it."""

from popout.tracking.tracker import Tracked, tracked

__all__ = ["Tracked", "tracked"]
