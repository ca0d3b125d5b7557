"""The caller's own text on a job or a model: a title, names, metadata and a callback URL."""

from typing import Annotated

from pydantic import Field, StringConstraints

MAX_METADATA_ENTRIES = 16

# Control codes, bidirectional overrides and what XML forbids are excluded, so that every output
# can show the text unchanged. At least one character is not a space.
_UNPRINTABLE = "\\x00-\\x1f\\x7f-\\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff"
_PRINTABLE_LINE = f"^ *[^ {_UNPRINTABLE}][^{_UNPRINTABLE}]*$"
_LABEL = r"^(-1|0|[1-9][0-9]{0,8})$"
_METADATA_KEY = f"^[^:={_UNPRINTABLE}]+$"

Title = Annotated[str, StringConstraints(max_length=200, pattern=_PRINTABLE_LINE)]
ClusterName = Annotated[str, StringConstraints(max_length=80, pattern=_PRINTABLE_LINE)]
LabelKey = Annotated[str, StringConstraints(pattern=_LABEL)]
MetadataKey = Annotated[str, StringConstraints(max_length=40, pattern=_METADATA_KEY)]
MetadataValue = Annotated[str, StringConstraints(max_length=500)]
Metadata = Annotated[dict[MetadataKey, MetadataValue], Field(max_length=MAX_METADATA_ENTRIES)]
CallbackUrl = Annotated[str, Field(min_length=1, max_length=2000)]

# Replaces the regular expression in the message for a string that does not match it.
MESSAGES_BY_PATTERN = {
    _PRINTABLE_LINE: "Give one line of text that is not blank and has no control characters",
    _LABEL: 'A key must be a label, such as "0", or "-1" for the noise',
    _METADATA_KEY: "A key must not be empty, or contain `:`, `=` or control characters",
}
