"""Access control: the host and origin checks, API keys and their scopes."""

import hmac
import re
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from partita_workers.errors import Forbidden, Unauthorised
from partita_workers.settings import ApiKey, KeyScope, get_settings

LOCAL_OWNER = "local"

# Matched against "METHOD /path". A scoped key is denied every request that is not listed.
REQUESTS_BY_SCOPE: dict[KeyScope, re.Pattern[str]] = {
    "read": re.compile(r"(GET|HEAD) (?!/callbacks/).*|POST /comparisons"),
    "predict": re.compile(r"POST /(jobs|models)/[^/]+/predict"),
}
SCOPE_DESCRIPTIONS: dict[KeyScope, str] = {
    "read": "GET requests other than /callbacks/secret, and POST /comparisons",
    "predict": "POST /jobs/{id}/predict and POST /models/{name}/predict",
}


@lru_cache
def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_origin(headers: Headers, client_host: str | None) -> None:
    """Reject cross-origin browser requests and, without API keys, all that is not local."""
    settings, host = get_settings(), headers.get("host", "")
    if not settings.api_keys and not is_loopback(_parse_hostname(host)):  # DNS rebinding.
        raise Forbidden(
            "Without API keys, the Host header must be localhost or a loopback address. "
            "Set PARTITA_API_KEYS to use another host name.",
            code="forbidden_host",
        )
    if not settings.api_keys and not is_loopback(client_host):  # A proxy's X-Forwarded-For.
        raise Forbidden(
            "Without API keys, only clients on this machine are served. "
            "Set PARTITA_API_KEYS to serve others through a proxy.",
            code="forbidden_host",
        )
    origin, fetch_site = headers.get("origin"), headers.get("sec-fetch-site")
    if fetch_site == "same-origin":  # Set by the browser, so valid even if a proxy rewrites Host.
        return
    if origin is None:
        is_subresource = headers.get("sec-fetch-dest", "document") != "document"
        is_forbidden = is_subresource and fetch_site in ("cross-site", "same-site")
    else:
        is_forbidden = origin.partition("://")[2] != host and origin not in settings.allowed_origins
    if is_forbidden:
        raise Forbidden(
            "Cross-origin requests are rejected. Add the origin to PARTITA_ALLOWED_ORIGINS or, "
            "behind a proxy, forward the Host header.",
            code="forbidden_origin",
        )


def authorise_request(headers: Headers, method: str, path: str) -> str:
    """Return the owner: the name of the caller's key, which is independent of its secret."""
    if not get_settings().api_keys:
        return LOCAL_OWNER
    key = _find_api_key(headers)
    request_line = f"{method} {path}"
    if key.scopes and not any(REQUESTS_BY_SCOPE[s].fullmatch(request_line) for s in key.scopes):
        allowed = "; ".join(SCOPE_DESCRIPTIONS[scope] for scope in key.scopes)
        raise Forbidden(
            f"This API key has the scope {'+'.join(key.scopes)}, which allows only: {allowed}.",
            code="forbidden_scope",
        )
    return key.name


def _find_api_key(headers: Headers) -> ApiKey:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    secret = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
    for key in get_settings().api_keys:
        if hmac.compare_digest(secret.encode(), key.secret.get_secret_value().encode()):
            return key
    raise Unauthorised("Send a valid API key as `Authorization: Bearer KEY`.")


def _parse_hostname(host_header: str) -> str | None:
    try:
        return urlsplit(f"//{host_header}").hostname
    except ValueError:
        return None
