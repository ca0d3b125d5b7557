"""The server's own exceptions, and the RFC 9457 problem details of every exception."""

from typing import Any

from partita.errors import (
    InvalidRequest,
    NotApplicable,
    OverLimit,
    PartitaError,
    TooLarge,
    UnreadableFile,
    UnsuitableData,
)


class Unauthorised(PartitaError):
    code = "unauthorised"


class Forbidden(PartitaError):
    code = "forbidden"


class NotFound(PartitaError):
    code = "not_found"


class Conflict(PartitaError):
    code = "conflict"


class TooBusy(PartitaError):
    code = "too_busy"


class Unavailable(PartitaError):
    code = "unavailable"


class StorageFull(PartitaError):
    code = "storage_full"


class HttpError(PartitaError):
    """An error whose status and title were set elsewhere: by a worker, or by the framework."""

    def __init__(self, detail: str, *, code: str, status: int, title: str) -> None:
        super().__init__(detail, code=code)
        self.status, self.title = status, title

    @classmethod
    def from_problem_details(cls, body: dict[str, Any]) -> HttpError:
        return cls(body["detail"], code=body["code"], status=body["status"], title=body["title"])


_STATUS_AND_TITLE: dict[type[PartitaError], tuple[int, str]] = {
    Unauthorised: (401, "An API key is required"),
    Forbidden: (403, "Forbidden"),
    NotFound: (404, "Not found"),
    Conflict: (409, "Conflict"),
    NotApplicable: (409, "Conflict"),
    TooLarge: (413, "Too large"),
    InvalidRequest: (422, "Invalid request"),
    UnreadableFile: (422, "The file cannot be read"),
    UnsuitableData: (422, "The data does not suit the request"),
    OverLimit: (422, "Over a limit"),
    TooBusy: (429, "Too many jobs are queued"),
    Unavailable: (503, "Unavailable"),
    StorageFull: (507, "The store is full"),
    PartitaError: (500, "Internal error"),
}


def build_problem_details(error: PartitaError) -> dict[str, Any]:
    if isinstance(error, HttpError):
        status, title = error.status, error.title
    else:
        status, title = next(filter(None, map(_STATUS_AND_TITLE.get, type(error).__mro__)))
    return {
        "type": f"urn:partita:{error.code}",
        "title": title,
        "status": status,
        "code": error.code,
        "detail": error.detail,
    }
