"""Finding published weights: in a named folder, in the cache, or on the hub."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from popout.errors import ModelError

if TYPE_CHECKING:
    from popout.networks.binding import Published

FILE_NAME = "model.safetensors"
_PUBLIC_DOMAINS = (".huggingface.co", ".hf.co")
_ASKS_FOR_TOKEN = (401, 403, 404)  # Some mirrors hide from strangers what they hold.

downloading: set[str] = set()
"""The repositories that this process is fetching now."""


@dataclass(frozen=True)
class Weights:
    """One file of one revision of a repository."""

    repository: str
    revision: str
    sha256: str
    megabytes: int
    folder_variable: str
    alternative: str
    """What a user can do without them."""

    def path(self, folder: str = "") -> Path:
        """The network is used only if no folder is named and the cache lacks the file."""
        folder = folder or os.environ.get(self.folder_variable, "")
        return self._in_folder(folder) if folder else self._from_hub()

    def cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(self.repository, FILE_NAME, revision=self.revision)
        return Path(path) if isinstance(path, str) else None

    @contextmanager
    def opened(self, path: Path) -> "Iterator[Published]":
        """The tensors of the file, if it is the one that was published."""
        from safetensors import safe_open

        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                # In the hub's cache, deleting only the link would bring back the same file.
                raise ModelError(
                    f"{path.resolve()}: damaged, or not the weights of {self.repository}; "
                    "delete it and download it again"
                )
        with safe_open(path, "np") as tensors:
            yield tensors.get_tensor

    def _in_folder(self, folder: str) -> Path:
        try:
            path = Path(folder).expanduser() / FILE_NAME
            path.open("rb").close()
        except PermissionError as error:
            raise ModelError(f"{error.filename}: {error.strerror}") from error
        except (OSError, RuntimeError, ValueError) as error:
            raise ModelError(f"{folder}: holds no {FILE_NAME} of {self.repository}") from error
        return path

    def _from_hub(self) -> Path:
        try:
            return self.cached() or Path(_download(self.repository, FILE_NAME, self.revision))
        except Exception as error:  # Its HTTP library's errors share no base class with its own.
            raise ModelError(
                f"{self.repository} ({self.megabytes} MB) is not cached and could not be "
                f"downloaded ({_cause(error)}). Set {self.folder_variable} to a folder with its "
                f"{FILE_NAME}, or {self.alternative}, which needs no download"
            ) from error


DINOV2 = Weights(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    megabytes=88,
    folder_variable="POPOUT_DINOV2",
    alternative="use the method 'fast' (to learn, the descriptor 'compact')",
)
SAM = Weights(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    megabytes=156,
    folder_variable="POPOUT_SAM",
    alternative="paint a mask or strokes instead of pointing",
)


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
