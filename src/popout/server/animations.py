"""Animations, whose frames together may cost what one large photo does."""

import io

from popout.errors import SettingError
from popout.io.clips.animation import Animation
from popout.io.decode import name_of
from popout.server.defaults import MOST_FRAMES
from popout.server.settings import Settings
from popout.tasks.base import Facts, Task
from popout.tasks.footage import Footage


def animated(task: Task, content: bytes, settings: Settings, as_json: bool) -> tuple[Facts, bytes]:
    """The facts, and the file unless only they are asked for."""
    limit = settings.max_megapixels
    with Animation(content, name_of(content), limit, MOST_FRAMES) as clip:
        for option, (width, height) in task.fixed_sizes().items():
            if width * height > clip.max_megapixels * 1e6:
                raise SettingError(
                    f"{option} for an animation of {clip.count} frames is over the limit of "
                    f"{limit:g} megapixels in all"
                )
        footage, file = Footage(task, clip, threads=1), io.BytesIO()
        if as_json:
            task.follow(footage)
        else:
            footage.write([file], task.file_format)
        return footage.facts(), file.getvalue()
