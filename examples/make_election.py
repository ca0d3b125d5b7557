"""Write election.sav: the survey with its labels, as an SPSS user would have it.

The input is poLCA's `election`, saved from R by
`write.csv(data.matrix(election), "election.csv", row.names = FALSE, na = "")`.
"""

import sys
from pathlib import Path

import polars as pl
import pyreadstat

TRAITS = {
    "MORAL": "is moral",
    "CARES": "cares",
    "KNOW": "is knowledgeable",
    "LEAD": "is a good leader",
    "DISHON": "is dishonest",
    "INTEL": "is intelligent",
}
RATINGS = ["Extremely well", "Quite well", "Not too well", "Not well at all"]
PARTIES = [
    *("Strong Democrat", "Weak Democrat", "Independent-Democrat", "Independent"),
    *("Independent-Republican", "Weak Republican", "Strong Republican"),
]
EDUCATION = [
    *("8 grades or less", "9-11 grades", "High school", "Over 12 years, no degree"),
    *("Junior college degree", "Bachelor's degree", "Advanced degree"),
]
# Each column's variable label, its value labels from code 1, and its level of measurement.
COLUMNS = {
    **{
        stem + candidate[0]: (f"{candidate} {trait}", RATINGS, "ordinal")
        for candidate in ("Gore", "Bush")
        for stem, trait in TRAITS.items()
    },
    "VOTE3": ("Vote", ["Gore", "Bush", "Other"], "nominal"),
    "AGE": ("Age", [], "scale"),
    "EDUC": ("Education", EDUCATION, "ordinal"),
    "GENDER": ("Gender", ["Male", "Female"], "nominal"),
    "PARTY": ("Party identification", PARTIES, "ordinal"),
}

pyreadstat.write_sav(
    pl.read_csv(sys.argv[1]).select(*COLUMNS).cast(pl.Float64),
    Path(__file__).with_name("election.sav"),
    column_labels={name: label for name, (label, _, _) in COLUMNS.items()},
    variable_value_labels={
        name: dict(enumerate(values, 1)) for name, (_, values, _) in COLUMNS.items() if values
    },
    variable_measure={name: measure for name, (_, _, measure) in COLUMNS.items()},
    row_compress=True,
)
