"""What the picture commands and the server's routes do, with every option declared once.

`--help` imports this package, so its modules import NumPy and Pillow only inside functions.
"""

from popout.tasks.base import Task
from popout.tasks.crop import Crop
from popout.tasks.cutout import Cutout
from popout.tasks.maps import Detect, Refine

__all__ = ["TASKS", "Crop", "Cutout", "Detect", "Refine", "Task"]

TASKS: tuple[type[Task], ...] = (Detect, Cutout, Crop, Refine)
