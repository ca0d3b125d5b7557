"""The engine's exceptions. Each has a stable `code` for programs to test.

PartitaError
├── InvalidRequest      The spec or an option is invalid.
├── UnreadableFile      The bytes are not a table or a model file.
├── UnsuitableData      The table does not suit the spec.
├── NotApplicable       The result has no such part.
└── OverLimit, TooLarge A limit is exceeded.
"""


class PartitaError(Exception):
    """An error whose `detail` names the cause and the remedy."""

    code = "internal_error"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code


class InvalidRequest(PartitaError):
    code = "invalid_request"


class UnreadableFile(PartitaError):
    code = "unreadable_file"


class UnsuitableData(PartitaError):
    code = "unsuitable_data"


class NotApplicable(PartitaError):
    code = "not_applicable"


class OverLimit(PartitaError):
    code = "over_limit"


class TooLarge(PartitaError):
    code = "too_large"
