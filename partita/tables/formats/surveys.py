"""The extra header rows and the metadata columns of Qualtrics and SurveyMonkey exports."""

import re
from dataclasses import dataclass

from partita.tables.formats import ColumnMetadata

_QUALTRICS_METADATA = re.compile(
    r"StartDate|EndDate|Status|IPAddress|Progress|Duration \(in seconds\)|Finished|RecordedDate"
    r"|Recipient(LastName|FirstName|Email)|External(Data)?Reference|Location(Latitude|Longitude)"
    r"|DistributionChannel|UserLanguage|Q_[A-Z]\w+|.+_(First Click|Last Click|Page Submit)"
    r"|.+_Click Count"
)
_SURVEYMONKEY_METADATA = re.compile(
    r"(?i)collector[ _]?id|(start|end) ?date|date_(created|modified)|ip[ _]address"
    r"|email[ _]address|(first|last) ?_?name|custom(_| data ?)\d*"
)
_GENERIC_SUBHEADERS = ("", "Response", "Open-Ended Response")


@dataclass(frozen=True)
class SurveyHeader:
    tool: str
    names: list[str]
    metadata: dict[int, ColumnMetadata]  # By column index.
    subheader_count: int


def parse_survey_header(rows: list[list[str]]) -> SurveyHeader | None:
    """Return None unless the first two of `rows` are the header of a survey tool's export."""
    if len(rows) < 2 or len(rows[0]) != len(rows[1]) or len(rows[0]) < 2:
        return None
    first, second = rows[:2]
    if re.fullmatch(r"(?i)respondent[ _]?id", first[0]) and not second[0] and any(second):
        return _parse_surveymonkey_header(first, second)
    has_import_ids = len(rows) > 2 and any(cell.startswith('{"ImportId"') for cell in rows[2])
    # An export to xlsx has no row of import ids.
    pairs = {("ResponseId", "Response ID"), ("StartDate", "Start Date")}
    if not has_import_ids and pairs.isdisjoint(zip(first, second, strict=True)):
        return None
    metadata = {
        index: _build_metadata(label, bool(_QUALTRICS_METADATA.fullmatch(name)))
        for index, (name, label) in enumerate(zip(first, second, strict=True))
    }
    return SurveyHeader("Qualtrics", first, metadata, 1 + has_import_ids)


def _parse_surveymonkey_header(questions: list[str], items: list[str]) -> SurveyHeader:
    """A question is written only above the first of its items."""
    names, metadata, question = [], {}, ""
    for index, (text, item) in enumerate(zip(questions, items, strict=True)):
        question = text or (question if item else "")
        name = question if item in _GENERIC_SUBHEADERS else f"{question} - {item}"
        names.append(name)
        is_metadata = not item and bool(_SURVEYMONKEY_METADATA.fullmatch(name))
        metadata[index] = _build_metadata(name if item else "", is_metadata)
    return SurveyHeader("SurveyMonkey", names, metadata, 1)


def _build_metadata(label: str, is_survey_metadata: bool) -> ColumnMetadata:
    metadata: ColumnMetadata = {"survey_metadata": is_survey_metadata}
    if label:
        metadata["label"] = " ".join(label.split())
    return metadata
