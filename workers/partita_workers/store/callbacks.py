"""The outbox of callbacks, and the secrets that sign them.

The script that ends a job also writes its callback, which then outlives the job.
"""

import base64
import secrets

from pydantic import BaseModel, Field

from partita_workers.resources import CallbackDelivery, Status
from partita_workers.store.connection import decode_fields, run_script

SECRET_PREFIX = "whsec_"
SECRET_OVERLAP_SECONDS = 24 * 3600  # A replaced secret also signs for this long.


class Callback(BaseModel, frozen=True):
    """The hash `callback:{job id}`. Aliases are the stored field names."""

    job_id: str = Field(alias="job")
    owner: str
    url: str
    status: Status
    finished: int  # Unix milliseconds.
    attempts: int
    error_json: str = Field("null", alias="error")
    metadata_json: str = Field("{}", alias="metadata")


def claim_callbacks(max_count: int, lease_seconds: float) -> list[Callback]:
    """Start an attempt at each due callback. It is due again if not settled within the lease."""
    reply = run_script("claim_callbacks", max_count=max_count, lease_ms=round(1000 * lease_seconds))
    return [
        Callback.model_validate(decode_fields(dict(zip(stored[::2], stored[1::2], strict=True))))
        for stored in reply
    ]


def settle_callback(
    callback: Callback, error: str | None, delay_seconds: float | None = None
) -> None:
    """Record an attempt. After an `error`, it is repeated unless `delay_seconds` is None."""
    delivery = CallbackDelivery(
        status="delivered" if error is None else "failed" if delay_seconds is None else "pending",
        attempts=callback.attempts,
        last_error=error,
    )
    run_script(
        "settle_callback",
        id=callback.job_id,
        attempts=callback.attempts,
        state=delivery.model_dump_json(),
        delay_ms=None if delay_seconds is None else round(1000 * delay_seconds),
    )


def get_secrets(owner: str, *, rotate: bool = False) -> list[str]:
    """Return the owner's valid secrets, newest first. The first call creates one."""
    reply = run_script(
        "get_callback_secrets",
        owner=owner,
        new_secret=SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode(),
        overlap_ms=1000 * SECRET_OVERLAP_SECONDS if rotate else None,
    )
    return [secret.decode() for secret in reply]
