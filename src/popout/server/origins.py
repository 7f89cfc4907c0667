"""Keeping other web sites from using the server through a visitor's browser."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers

from popout.server.settings import Settings


def refuse_other_sites(headers: Headers, settings: Settings) -> None:
    host = headers.get("host", "").lower()
    if not _is_ours(host, settings):
        raise HTTPException(403, f"unknown host {host!r}; popout serve --allow-host admits a name")
    if "origin" in headers and not _is_same_origin(headers, settings):
        raise HTTPException(
            403,
            "requests from other origins are not allowed; "
            "behind a proxy, popout serve --allow-host admits its name",
        )


def _is_same_origin(headers: Headers, settings: Settings) -> bool:
    origin = headers["origin"].lower().partition("://")[2]
    if origin == headers["host"].lower():
        return True
    # A proxy may rewrite Host. Browsers say where a request is from, but not over plain HTTP.
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    # No site can make a browser add this header to a request for another origin.
    forwarded = headers.get("x-forwarded-host", "").lower().partition(",")[0].strip()
    if origin == forwarded and _is_ours(origin, settings):
        return True
    return bool(_name(origin)) and _name(origin) in map(_name, settings.host_names)


def _is_ours(host: str, settings: Settings) -> bool:
    """Any site can point its own name at this machine, but it cannot do that with an address."""
    name = _name(host)
    try:
        return bool(ip_address(name))
    except ValueError:
        return bool(name) and name in map(_name, ("localhost", settings.host, *settings.host_names))


def _name(host: str) -> str:
    """Without the port, in lower case. Empty if malformed."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
