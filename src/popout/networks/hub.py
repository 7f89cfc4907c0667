"""Finding DINOv2's published weights: in a named folder, in the cache, or on the hub."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from popout.errors import ModelError

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
FOLDER_VARIABLE = "POPOUT_DINOV2"
_PUBLIC_DOMAINS = (".huggingface.co", ".hf.co")
_ASKS_FOR_TOKEN = (401, 403, 404)  # Some mirrors hide from strangers what they hold.

downloading: set[str] = set()
"""The repositories that this process is fetching now."""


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
            path = _download(REPOSITORY, FILE_NAME, REVISION)
    except Exception as error:  # Its HTTP library's errors share no base class with its own.
        raise ModelError(
            f"{REPOSITORY} (88 MB) is not cached and could not be downloaded ({_cause(error)}). "
            f"Set {FOLDER_VARIABLE} to a folder with its {FILE_NAME}, or use the method 'fast' "
            "(to learn, the descriptor 'compact'), which needs no download"
        ) from error
    return Path(path)


def _download(repository: str, file_name: str, revision: str) -> str:
    """The client locks the file, retries, renames it when whole and shows the progress."""
    from huggingface_hub import constants, get_token, hf_hub_download

    # Or the client would look up and report which other tools the user runs.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    downloading.add(repository)
    try:
        # The file is public, so the user's token stays at home unless their mirror asks for it.
        return hf_hub_download(repository, file_name, revision=revision, token=False)
    except Exception as error:
        if _status(error) not in _ASKS_FOR_TOKEN or _is_public(constants.ENDPOINT):
            raise
        if not get_token():
            raise
        return hf_hub_download(repository, file_name, revision=revision)
    finally:
        downloading.discard(repository)


def _is_public(endpoint: str) -> bool:
    return f".{urlsplit(endpoint).hostname}".rstrip(".").endswith(_PUBLIC_DOMAINS)


def _status(error: Exception) -> int | None:
    from huggingface_hub.errors import HfHubHTTPError

    # The client reports most refusals as it does a missing connection.
    for each in (error, error.__cause__):
        if isinstance(each, HfHubHTTPError):
            return each.response.status_code
    return None


def _cause(error: Exception) -> str:
    from huggingface_hub import constants
    from huggingface_hub.errors import LocalEntryNotFoundError

    if status := _status(error):
        return f"the hub answered with status {status}"
    if isinstance(error, LocalEntryNotFoundError):
        return f"offline, or {urlsplit(constants.ENDPOINT).hostname} cannot be reached"
    return " ".join(str(error).split())
