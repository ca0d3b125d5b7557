"""Idempotency keys, for jobs and datasets."""

from dataclasses import dataclass

from partita_workers.errors import Conflict


@dataclass(frozen=True)
class Idempotency:
    """Digests of the caller's `Idempotency-Key` and of the request body."""

    key: str
    body: str

    def to_fields(self) -> dict[str, str]:
        return {"idempotency": self.key, "body": self.body}

    def require_same_body(self, stored_digest: str | None) -> None:
        if stored_digest != self.body:
            raise Conflict(
                "This Idempotency-Key was used with another body. Use a new key for a new request.",
                code="idempotency_conflict",
            )
