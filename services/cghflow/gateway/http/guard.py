"""Who may make an HTTP request: by token, and never a page of another site."""

import base64
import ipaddress
from urllib.parse import urlsplit

from grpc import StatusCode
from starlette.requests import Request

from cghflow.model.errors import ServerError
from cghflow.runtime.rpc.access import bearer_token


def token_of(request: Request) -> str:
    """A browser asks its user for Basic credentials; the token is the password."""
    header = request.headers.get("authorization", "")
    scheme, _, credentials = header.partition(" ")
    if scheme.lower() != "basic":
        return bearer_token(header)
    try:
        user, _, password = base64.b64decode(credentials).decode().partition(":")
    except ValueError:
        return ""
    return password or user


def refuse_other_sites(request: Request, public_url: str) -> None:
    """A link from elsewhere, such as from the LIMS, may open a page; nothing else may cross."""
    headers = request.headers
    origin, public = headers.get("origin"), urlsplit(public_url)
    own = (f"{request.url.scheme}://{headers.get('host')}", f"{public.scheme}://{public.netloc}")
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    crosses = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link
    if crosses or (origin is not None and origin not in own):
        raise ServerError(
            StatusCode.PERMISSION_DENIED, "Pages of other sites may not use this server."
        )


def refuse_other_names(request: Request, public_url: str) -> None:
    """Without tokens, a site could reach us by pointing its own name at our address."""
    try:
        name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
        if name not in ("localhost", urlsplit(public_url).hostname):
            ipaddress.ip_address(name)
    except ValueError:
        raise ServerError(
            StatusCode.PERMISSION_DENIED,
            "A server without tokens answers only to its address, localhost or its --public-url.",
        ) from None
