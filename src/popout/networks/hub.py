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
    return _in_folder(folder) if folder else _from_hub()


def _in_folder(folder: str) -> Path:
    try:
        path = Path(folder).expanduser() / FILE_NAME
        path.open("rb").close()
    except PermissionError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error
    except (OSError, RuntimeError, ValueError) as error:
        raise ModelError(f"{folder}: holds no {FILE_NAME} of {REPOSITORY}") from error
    return path


def _from_hub() -> Path:
    import huggingface_hub

    try:
        path = huggingface_hub.try_to_load_from_cache(REPOSITORY, FILE_NAME, revision=REVISION)
        if not isinstance(path, str):
            # Or the client would look up and report which other tools the user runs.
            huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
            # It locks the file, retries, renames it when whole and shows the progress. The file
            # is public, so the user's token stays at home.
            path = huggingface_hub.hf_hub_download(
                REPOSITORY, FILE_NAME, revision=REVISION, token=False
            )
    except Exception as error:  # Its HTTP library's errors share no base class with its own.
        raise ModelError(
            f"{REPOSITORY} (88 MB) is not cached and could not be downloaded ({_cause(error)}). "
            f"Set {FOLDER_VARIABLE} to a folder with its {FILE_NAME}, or use the method 'fast' "
            "(to learn, the descriptor 'compact'), which needs no download"
        ) from error
    return Path(path)


def _cause(error: Exception) -> str:
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    # The client reports most refusals as it does a missing connection.
    for each in (error, error.__cause__):
        if isinstance(each, HfHubHTTPError):
            return f"the hub answered with status {each.response.status_code}"
    if isinstance(error, LocalEntryNotFoundError):
        return "offline, or huggingface.co cannot be reached"
    return " ".join(str(error).split())
