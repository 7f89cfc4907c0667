"""Keeping other web sites from using the server through a visitor's browser."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers


def refuse_other_sites(headers: Headers, host_names: Collection[str]) -> None:
    host, origin = headers.get("host", "").lower(), headers.get("origin")
    if not _is_ours(host, host_names):
        raise HTTPException(403, f"unknown host {host!r}; popout serve --allow-host admits a name")
    # A proxy may rewrite Host, but then the browser's own word settles it.
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return
    if origin.lower().partition("://")[2] != host:
        raise HTTPException(403, "requests from other origins are not allowed")


def _is_ours(host: str, host_names: Collection[str]) -> bool:
    """Any site can point its own name at this machine, but it cannot do that with an address."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", *map(str.lower, host_names)) or bool(ip_address(name))
    except ValueError:
        return False
