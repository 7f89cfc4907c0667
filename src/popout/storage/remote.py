"""Files that fsspec reaches, with the methods of a `Location`."""

import posixpath
import re
import secrets
import string
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple, TypeVar
from urllib.parse import quote, unquote

from popout.errors import InputError, SettingError
from popout.extras import require_extra
from popout.storage.entries import Content, Entry, Stamp, checksum, length_of, temporary_name
from popout.storage.local import scratch_folder

_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+_-]+)://([^/]*)/?(.*)", re.DOTALL)
_WEB = ("http", "https")
# `trust_env` obeys HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
_WEB_OPTIONS = {"encoded": True, "client_kwargs": {"trust_env": True}}
# Here an upload appears whole or not at all, and there are no folders to make.
_OBJECT_STORES = ("s3", "gs", "abfs")
_ALIASES = {"s3a": "s3", "gcs": "gs", "az": "abfs", "abfss": "abfs", "ssh": "sftp"}
# Each store has its own name for what changes with a file's content.
_VERSIONS = ("ETag", "etag", "mtime", "Last-Modified", "modify", "modificationTime")
_BUSY = (408, 429, 500, 502, 503, 504)
_SECONDS_BEFORE_RETRIES = (0.5, 2.0, 8.0)
_Reply = TypeVar("_Reply")


class _Status(NamedTuple):
    stamp: tuple[int | None, str] | None = None
    is_folder: bool = False
    """In an object store one name can be both a file and a folder."""


def _status_of(info: dict[str, Any]) -> _Status:
    if info["type"] == "directory":
        return _Status(is_folder=True)
    # A file that tells no version must never pass for unchanged.
    version = next((info[key] for key in _VERSIONS if info.get(key)), None) or secrets.token_hex()
    return _Status((info.get("size"), str(version).strip('"')))


class Url:
    """A name in a store, taken literally. As text it shows no password and no query.

    It remembers what the store said of it. A folder is listed once, and that listing answers for
    every name that is reached from it with `/`.
    """

    __slots__ = ("_entries", "_key", "_origin", "_query", "_status")
    can_append = False

    def __init__(
        self, origin: str, key: str, query: str = "", status: _Status | None = None
    ) -> None:
        self._origin, self._key, self._query, self._status = origin, key, query, status
        self._entries: dict[str, Url] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Url, (self._origin, self._key, self._query, self._status)

    def __str__(self) -> str:
        return f"{self._scheme}://{self._host}/{self._key}".removesuffix("/")

    def __repr__(self) -> str:
        return f"Url({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Url) and (str(self), self._query) == (str(other), other._query)

    def __hash__(self) -> int:
        return hash((self._key, self._query))

    def __truediv__(self, names: str) -> "Url":
        name, _, rest = names.partition("/")
        child = self._children().get(name) or self._child(name, _Status())
        return child / rest if rest else child

    def _child(self, name: str, status: _Status | None) -> "Url":
        return Url(self._origin, posixpath.join(self._key, name), status=status)

    @property
    def _scheme(self) -> str:
        return self._origin.partition(":")[0]

    @property
    def _store(self) -> str:
        return _ALIASES.get(self._scheme, self._scheme)

    @property
    def _host(self) -> str:
        authority = self._origin.partition("://")[2]
        # Azure's URLs have the container where others have the user.
        return authority if self._store == "abfs" else authority.rpartition("@")[2]

    @property
    def is_web(self) -> bool:
        """A web address is one file, and can only be read."""
        return self._scheme in _WEB

    def _as_path(self) -> PurePosixPath:
        """The host and the names below it, fit to be the names of local folders."""
        key = unquote(self._key).replace("\0", "") if self.is_web else self._key
        return PurePosixPath(posixpath.normpath(f"/{self._host}/{key}"))

    @property
    def parts(self) -> tuple[str, ...]:
        return self._as_path().parts

    @property
    def name(self) -> str:
        return self._as_path().name

    @property
    def stem(self) -> str:
        return self._as_path().stem

    @property
    def suffix(self) -> str:
        return self._as_path().suffix

    @property
    def parent(self) -> "Url":
        return Url(self._origin, posixpath.dirname(self._key), status=_Status(is_folder=True))

    def with_name(self, name: str) -> "Url":
        return self.parent._child(name, None)

    def absolute(self) -> "Url":
        return self

    followed = resolve = absolute

    def legal_name(self, name: str) -> str:
        return name

    def is_read_only(self) -> bool:
        return self.is_web

    def afresh(self) -> "Url":
        """The same name, with nothing remembered."""
        return Url(self._origin, self._key, self._query)

    def address(self) -> str:
        """The same for all spellings of one name, whether or not there is such a file."""
        return f"{self._store}:{self._as_path()}{self._query}"

    def identity(self) -> str | None:
        """None if there is no such file or folder."""
        return self.address() if self.is_file() or self.is_folder() else None

    def is_file(self) -> bool:
        return self.stamp() is not None

    def is_folder(self) -> bool:
        return not self.is_web and self._known().is_folder

    def stamp(self) -> tuple[int | None, str] | None:
        """The size and the version of a file."""
        return self._known().stamp

    def _known(self) -> _Status:
        if self._status is None:
            with self._reached() as (store, path):
                try:
                    self._status = _status_of(store.info(path))
                except FileNotFoundError:
                    # Of the web, fsspec says this for every failure. Reading will tell the cause.
                    self._status = _status_of({"type": "file"}) if self.is_web else _Status()
        return self._status

    def entries(self) -> list[Entry]:
        children = self._children().items()
        files = [Entry(name, "file") for name, child in children if child.is_file()]
        return files + [Entry(name, "folder") for name, child in children if child.is_folder()]

    def _children(self) -> dict[str, "Url"]:
        if self._entries is None:
            entries: dict[str, Url] = {}
            for info in self._listing() if self.is_folder() else ():
                # An object whose key ends in a slash is only the mark of a folder.
                if name := info["name"].rpartition("/")[2]:
                    status = _status_of(info)
                    if name in entries:
                        status = _Status(status.stamp or entries[name].stamp(), is_folder=True)
                    entries[name] = self._child(name, status)
            self._entries = entries
        return self._entries

    def _listing(self) -> list[dict[str, Any]]:
        with self._reached() as (store, path), suppress(FileNotFoundError):
            return [
                info for info in store.ls(path, detail=True) if info["name"].rstrip("/") != path
            ]
        return []

    def read_bytes(self, first: int | None = None) -> bytes:
        return self._persistently(lambda store, path: store.cat_file(path, end=first))

    def download(self, copy: Path) -> None:
        self._persistently(lambda store, path: store.get_file(path, str(copy)))

    def _persistently(self, request: Callable[[Any, str], _Reply]) -> _Reply:
        with self._reached() as (store, path):
            # The other stores' drivers try again by themselves.
            for seconds in _SECONDS_BEFORE_RETRIES if self.is_web else ():
                try:
                    return request(store, path)
                except Exception as error:
                    if not _is_passing(error):
                        raise
                    time.sleep(seconds)
            return request(store, path)

    def checksum(self, *, large: bool = False) -> str | None:
        """Of the content. None if the name is free. `large` reads it in parts, by more requests."""
        with self._reached() as (store, path), suppress(FileNotFoundError):
            if not large:
                return checksum(store.cat_file(path))
            with store.open(path, "rb") as file:
                return checksum(file)
        return None

    @contextmanager
    def scratch_file(self) -> Iterator[BinaryIO]:
        """For what will be written here. Uploading it takes a name."""
        with scratch_folder() as folder, (folder / "output").open("w+b") as file:
            yield file

    def write(self, content: Content, *, replace: bool = True) -> Stamp | None:
        """The stamp of what was written. Not all stores can refuse to `replace`, so none must."""
        with self._reached("cannot be written: ") as (store, path):
            if self._store not in _OBJECT_STORES:
                folder = posixpath.dirname(path)
                unfinished = f"{folder}/{temporary_name()}"
                store.makedirs(folder, exist_ok=True)
                try:
                    _upload(store, unfinished, content)
                    store.mv(unfinished, path)
                except BaseException:
                    with suppress(Exception):  # The store may be out of reach by now.
                        store.rm_file(unfinished)
                    raise
            elif isinstance(reply := _upload(store, path, content), dict) and "ETag" in reply:
                return _status_of({**reply, "type": "file", "size": length_of(content)}).stamp
        return self.afresh().stamp()

    def unlink(self) -> None:
        with self._reached() as (store, path):
            store.rm_file(path)

    @contextmanager
    def _reached(self, failure: str = "") -> Iterator[tuple[Any, str]]:
        """The file system and the path in it. Whatever goes wrong becomes one line."""
        require_extra("cluster", f"{self}: a URL", "fsspec")
        import fsspec

        if self._scheme not in {*fsspec.available_protocols(), *fsspec.registry}:
            raise SettingError(f"{self}: fsspec knows no {self._scheme}:// URLs")
        try:
            if "?versionId=" in self._key:
                raise ValueError("s3fs would cut this name short at the question mark")
            # The key is kept from fsspec's parser, which gives ::, ? and # a meaning.
            options = _WEB_OPTIONS if self.is_web else {}
            store, root = fsspec.url_to_fs(self._origin, **options)
            path = (
                f"{root.rstrip('/')}/{self._key}{self._query}" if self._key or self._query else root
            )
            try:
                yield store, quote(path, string.punctuation) if self.is_web else path
            finally:
                store.invalidate_cache()
        except Exception as error:  # The stores' errors share no base class.
            raise InputError(f"{self}: {failure}{self._cause(error)}") from None

    def _cause(self, error: Exception) -> str:
        cause = str(error) or type(error).__name__
        if isinstance(error, FileNotFoundError) and "bucket" not in cause:
            return "No such file or directory"
        if user := self._origin.partition("://")[2].removesuffix(self._host):
            cause = cause.replace(user, "")
        return " ".join((re.sub(r"\?\S+", "", cause) if self.is_web else cause).split())


def _upload(store: Any, path: str, content: Content) -> object:  # noqa: ANN401
    if isinstance(content, bytes):
        return store.pipe_file(path, content)
    content.flush()
    return store.put_file(content.name, path)


def _is_passing(error: Exception) -> bool:
    """Whether a web server is busy or dropped the connection, so that asking again may help."""
    from aiohttp import ClientPayloadError, ServerConnectionError

    dropped = isinstance(error, ClientPayloadError | ServerConnectionError)
    return dropped or getattr(error, "status", None) in _BUSY


def parse_url(text: str) -> Url | None:
    """None if the text is no URL."""
    match = _URL.fullmatch(text)
    if match is None:
        return None
    scheme, authority, key = match[1].lower(), match[2], match[3]
    if re.fullmatch(r"[^@\[]*:\d*\D[^@]*", authority) and "@" in key:
        raise SettingError(f"{scheme}://...: write a / in the URL's password as %2F")
    if scheme not in _WEB:
        return Url(f"{scheme}://{authority}", key.rstrip("/"))
    address, mark, query = text.partition("://")[2].partition("#")[0].partition("?")
    authority, _, key = address.partition("/")
    return Url(f"{scheme}://{authority}", key, mark + query)
