"""Finding DINOv2's published weights: in a named folder, in the cache, or on the hub."""

import os
from pathlib import Path

from popout.errors import ModelError

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
FOLDER_VARIABLE = "POPOUT_DINOV2"


def dinov2_weights(folder: str = "") -> Path:
    """The weights file. The network is used only if no folder is named and the cache lacks it."""
    folder = folder or os.environ.get(FOLDER_VARIABLE, "")
    if folder:
        path = Path(folder).expanduser() / FILE_NAME
        if not path.is_file():
            raise ModelError(f"{folder}: holds no {FILE_NAME} of {REPOSITORY}")
        return path

    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, FILE_NAME, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        # The hub's client locks the file and renames it when whole, and shows the progress.
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, FILE_NAME, revision=REVISION))
    except Exception as error:  # Its HTTP library's errors share no base class with its own.
        offline = isinstance(error, huggingface_hub.errors.LocalEntryNotFoundError)
        cause = "offline, or huggingface.co cannot be reached" if offline else str(error)
        raise ModelError(
            f"{REPOSITORY} (88 MB) is not cached and could not be downloaded "
            f"({' '.join(cause.split())}). Set {FOLDER_VARIABLE} to a folder with its "
            f"{FILE_NAME}, or use the method 'fast' (to learn, the descriptor 'compact'), "
            "which needs no download"
        ) from error
