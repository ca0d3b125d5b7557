import gzip

import polars as pl
import pytest

from partita.errors import UnreadableFile
from partita.schemas.datasets import ReadOptions
from tests.tables.files import get_warning_codes, read_content, write_zip

NAMES = ["id", "town", "spend", "visits"]
ROWS = [
    ("007", "Orléans", 1234.5, 3),
    ("010", "Nîmes", -20.25, 1200),
    ("011", "None", 0.5, 12),
    ("012", "Orléans", 98765.75, 7),
]
CLEAN = """id,town,spend,visits
007,Orléans,1234.5,3
010,Nîmes,-20.25,1200
011,None,0.5,12
012,Orléans,98765.75,7
"""
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def replace_numbers(text, **values):
    for old, new in zip(["1234.5", "-20.25", "1200", "98765.75"], values.values(), strict=True):
        text = text.replace(old.replace(".", "," if ";" in text else "."), new)
    return text


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "space after each comma": CLEAN.replace(",", ", "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "decimal commas": EUROPEAN,
    "thousands points": replace_numbers(
        EUROPEAN, a="1.234,5", b="-20,25", c="1.200", d="98.765,75"
    ),
    "thousands spaces": replace_numbers(
        EUROPEAN, a="1 234,5", b="−20,25", c="1\xa0200", d="98 765,75"
    ),
    "accounting": replace_numbers(
        CLEAN, a='"$1,234.50"', b="($20.25)", c='"1,200"', d='"$98,765.75"'
    ),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": EUROPEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("é", "e\u0301", 1),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Customers, by town\n\n" + CLEAN,
    "padded title": "Customers,,,\nRows,4,,\n,,,\n" + CLEAN,
    "comments": "# made by a, b, c\n" + CLEAN.replace("011", "# checked\n011"),
    "excel's sep line": "sep=;\n" + EUROPEAN,
    "row of dashes": f"{HEADER}\n--,----,-----,------\n{BODY}",
    "single dashes": f"{HEADER}\n,,-,-\n{BODY}",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "---,---,---,---", *BODY.split()]
    ),
    "aligned with spaces and a tab": CLEAN.replace(",", "\t", 1).replace(",", "   "),
    "doubled tab": CLEAN.replace(",", "\t").replace("\t0.5", "\t\t0.5"),
    "zip": write_zip({"data/a.csv": CLEAN, "__MACOSX/data/._a.csv": "\0", "README.txt": "Hi"}),
    "units": f"{HEADER}\n,,EUR,a year\n{BODY}",
    "empty rows": CLEAN.replace("011", "\n,,,\n  \n011") + ",,,\n\n\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "trailing delimiter under the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "header again": CLEAN.replace("011", HEADER + "\n011"),
    "totals": CLEAN + "Total,,99980.5,1222\n",
    "totals with no label": CLEAN + ",,99980.5,1222\n",
    "subtotal": CLEAN.replace("011", "Subtotal,,1214.25,1203\n011") + "Total,,99980.5,1222\n",
    "means and a note": CLEAN + "Mean,,24995.1,305.5\n\nSource: the shop\n",
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_file_variant_gives_the_clean_table(content):
    frame = read_content(content).frame
    assert (frame.columns, frame.rows()) == (NAMES, ROWS)
    assert frame.dtypes == [pl.String, pl.String, pl.Float64, pl.Int64]


def test_info_reports_detected_options():
    dataset = read_content(("Customers\n\n" + EUROPEAN).encode("cp1252"))
    assert dataset.info.read_as == ReadOptions(
        format="csv", encoding="cp1252", delimiter=";", decimal=",", header=True, skip_rows=2
    )
    assert get_warning_codes(dataset) == ["title_skipped", "encoding_assumed"]
    assert dataset.info.preview[0] == dict(zip(NAMES, ROWS[0], strict=True))
    assert get_warning_codes(read_content(CLEAN)) == []


@pytest.mark.parametrize(
    ("content", "names", "first"),
    [
        (BODY, ["column_1", "column_2", "column_3", "column_4"], ROWS[0]),
        ("1,5;2,5\n3,5;4\n", ["column_1", "column_2"], (1.5, 2.5)),
        ("1.5,,\n2.5,1,2\n3,4,5\n", ["column_1", "column_2", "column_3"], (1.5, None, None)),
        ("red,big\nblue,big\nred,small\n", ["column_1", "column_2"], ("red", "big")),
        ('"","x"\n"a",1.5\n"b",2\n', ["row_name", "x"], ("a", 1.5)),
        ('"x" "y"\n"a" 1.5 2\n"b" 2 3\n', ["row_name", "x", "y"], ("a", 1.5, 2)),
        ("x,x,,x_2\n1,2,3,4\n", ["x", "x_3", "column_3", "x_2"], (1, 2, 3, 4)),
        ("0,1\n2.5,3.5\n1.5,0.5\n", ["0", "1"], (2.5, 3.5)),
        ("0,1\n1,1\n1,0\n", ["column_1", "column_2"], (0, 1)),
        ("land,2019,2020\nUK,3,4\nFR,5,6\n", ["land", "2019", "2020"], ("UK", 3, 4)),
        ("A,B\nA,A\nB,B\nA,B\n", ["A", "B"], ("A", "A")),
        ("price\n1,5\n7,25\n3\n", ["price"], (1.5,)),
        ("town\nNew York\nSan Jose\nRome\n", ["town"], ("New York",)),
        ("Sales by shop\n\nx\n1\n2\n3\n", ["x"], (1,)),
        ("Exported,today\nRows,3\n\nshop,x\na,1\nb,2\nc,5\n", ["shop", "x"], ("a", 1)),
        ("x\noops\n1\n2\n3\n", ["x"], ("oops",)),
        ('a,b\n"x\ny, ""z""",1\n5" nail,2\n', ["a", "b"], ('x\ny, "z"', 1)),
    ],
)
def test_header_detection(content, names, first):
    frame = read_content(content).frame
    assert (frame.columns, frame.row(0)) == (names, first)


@pytest.mark.parametrize("token", ["", "NA", "N/A", "NaN", "null", "?", "-", "#DIV/0!", "None"])
def test_missing_token_among_numbers(token):
    assert read_content(f"x,y\n1.5,a\n{token},b\n2.5,c\n").frame["x"].to_list() == [1.5, None, 2.5]


def test_tokens_that_may_be_answers_stay_levels():
    dataset = read_content(
        "pain,sign,area,kids\nNone,-,NA,None\nMild,+,EU,1\nNA,-,APAC,2\nMild,+,EU,None\n"
    )
    assert dataset.frame.rows()[::2] == [("None", "-", "NA", "None"), (None, "-", "APAC", "2")]
    assert get_warning_codes(dataset) == ["na_is_a_level"]
    assert read_content('"area","x"\nNA,1\n"EU",2\n').frame["area"].to_list() == [None, "EU"]
    assert read_content("area,x\nNA,-9\nEU,2\n", missing="NA|-9").frame.row(0) == (None, None)


@pytest.mark.parametrize(
    ("late", "expected"), [("1.6", 1.6), ("007", "007"), ("NA", None), ("9" * 25, "9" * 25)]
)
def test_types_come_from_the_whole_column(late, expected):
    text = "x,code\n" + "".join(f"{row},0{row}\n" for row in range(30_000)) + f"{late},01\n5,02\n"
    assert read_content(text).frame["x"][30_000] == expected


def test_long_ids_keep_every_digit():
    frame = read_content("a,b\n9007199254740993,9007199254740993.0\n5,5.0\n").frame
    assert frame.row(0) == (9007199254740993, 9007199254740993)


@pytest.mark.parametrize("value", ["oops", "inf", "1,5,5"])
def test_non_numeric_value_is_reported_with_its_row(value):
    cells = [f"{row}.5" for row in range(500)]
    cells[321] = value
    dataset = read_content("x;y\n" + "".join(f"{cell};1\n" for cell in cells))
    column = dataset.info.columns[0]
    assert (column.type, column.stray.rows, column.max) == ("numeric", {value: 321}, 499.5)
    assert "row 321" in dataset.info.warnings[0].message


def test_ambiguous_decimal_separator_requires_the_option():
    text = "x;y\n1.234;5\n2.500;6\n"
    with pytest.raises(UnreadableFile, match=r"'1\.234' in row 0 of column 'x'.*decimal="):
        read_content(text)
    assert read_content(text, decimal=",").frame["x"].to_list() == [1234, 2500]
    assert read_content(text, decimal=".").frame["x"].to_list() == [1.234, 2.5]
    assert read_content(text.replace(";", ",")).frame["x"].to_list() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("bad", "message"),
    [("011,0.5,12", "Line 4 has 3"), ("011,a,b,0.5,12", "Line 4 has 5"), ('011,a,1,"2', "line 4")],
)
def test_error_names_the_invalid_line(bad, message):
    with pytest.raises(UnreadableFile, match=message):
        read_content(CLEAN.replace("011,None,0.5,12", bad))


def test_a_short_line_is_not_hidden_by_a_quoted_delimiter():
    with pytest.raises(UnreadableFile, match="Line 3 has 2"):
        read_content('a,b,c\n"x,y",1,2\nz,3\nw,4,5\n')


def test_skip_rows_skip_footer_and_header_options():
    assert (
        read_content("1,2,3,4\n" + CLEAN + "013,Ly", skip_rows=1, skip_footer=1).frame.rows()
        == ROWS
    )
    assert read_content(CLEAN + "Total,,99980.5,1222\n", skip_footer=0).info.rows == 5
    assert read_content(BODY, header=True).frame.columns[0] == "007"


def test_a_customer_called_total_is_kept():
    dataset = read_content("firm,x\nShell,10\nTotal,7\nEni,4\nBP,9\n")
    assert (dataset.info.rows, get_warning_codes(dataset)) == (4, ["totals_kept"])


def test_record_with_only_missing_values_keeps_its_index():
    assert read_content("x,y\n1,2\nNA,NA\n3,4\n").frame.row(1) == (None, None)
    assert read_content("x,y\n1,\n,\n3,4\n").frame.rows() == [(1, None), (None, None), (3, 4)]
    assert read_content("x\n1\n\n3\n").frame["x"].to_list() == [1, None, 3]
    assert read_content("id,x\nA1,\n,\nA2,4\n").info.rows == 2
    assert read_content("id,x,y\nA1,1,2\nA2,3,4\nA3,,\n").info.rows == 3


def test_names_that_polars_would_take_for_patterns():
    assert read_content("*,^a$\nx,1\ny,2\n").frame.columns == ["*_", "^a$_"]


def test_levels_that_differ_only_in_case_give_a_warning():
    assert get_warning_codes(read_content("a,x\nnorth,1\nNorth,2\nsouth,3\n")) == ["similar_levels"]


def test_another_encoding_can_be_named():
    assert read_content("a,x\nŁódź,1\n".encode("cp1250"), encoding="cp1250").frame["a"][0] == "Łódź"
    with pytest.raises(UnreadableFile, match="encoding"):
        read_content(CLEAN, encoding="klingon")


def test_closing_rule_is_skipped_and_invisible_character_gives_a_warning():
    rows = "".join(f"C{row},{row % 7}.5,urban\n" for row in range(30))
    dataset = read_content(f"id,x,area\n{rows}C30,1.5,urban\u200b\n```,,\n".encode())
    assert dataset.info.rows == 31
    assert {"notes_skipped", "levels_merged"} <= {each.code for each in dataset.info.warnings}


def test_utf_8_sig_can_be_named():
    assert read_content(CLEAN.encode("utf-8-sig"), encoding="utf-8-sig").frame.rows() == ROWS


def test_first_name_that_starts_like_zlib():
    assert read_content("x^2,y\n1,2\n4,3\n").frame.to_dicts()[1] == {"x^2": 4, "y": 3}


def test_numbers_aligned_with_spaces_before_a_tab():
    dataset = read_content('18.0   8   307.5\t"ford torino"\n15.0   4   97.25\t"vw golf"\n')
    assert dataset.frame.rows() == [(18, 8, 307.5, "ford torino"), (15, 4, 97.25, "vw golf")]


def test_rows_that_all_lack_the_last_cells():
    rows = "".join(f'"T{row}","a:1;b:2;","{row % 4}.5"\n' for row in range(12))
    dataset = read_content(f'"id","note","x","Approve","Reject"\n{rows}')
    assert dataset.frame.columns == ["id", "note", "x", "Approve", "Reject"]
    assert dataset.frame.row(1) == ("T1", "a:1;b:2;", 1.5, None, None)
    assert get_warning_codes(dataset) == ["short_rows"]


@pytest.mark.parametrize(
    "content",
    [
        "weight, kg,age\n70,30\n80,41\n75,52\n",
        "Survey,wave 1,final\ncolour,size\nred,big\nblue,big\nred,small\nblue,small\n",
    ],
    ids=["unquoted delimiter", "title"],
)
def test_longer_first_row_that_may_not_be_the_header_is_rejected(content):
    with pytest.raises(UnreadableFile, match="Line 2 has 2 cells"):
        read_content(content)


@pytest.mark.parametrize("name", ["Total SA", "Total", "Acme Total"])
def test_largest_company_is_not_a_total(name):
    dataset = read_content(f"firm,staff,sites\nA,40,2\nB,55,3\nC,35,1\nD,30,3\n{name},150,8\n")
    assert dataset.frame.row(-1) == (name, 150, 8)


def test_skipped_rows_are_listed_by_index_under_the_header():
    dataset = read_content("id,x,y\n,cm,kg\na,1,2\n,,\nb,2,5\nSubtotal,3,7\nc,9,1\nd,4,4\n,,\n")
    assert (dataset.frame["id"].to_list(), dataset.info.skipped_rows) == (list("abcd"), [0, 2, 4])


def test_percentages_are_fractions():
    dataset = read_content("a,b,c\n1.1%,0.5,10%\n20%,5%,20%\n0,0.25,30\n")
    assert dataset.frame.select("a", "b").rows() == [(0.011, 0.5), (0.2, 0.05), (0, 0.25)]
    assert dataset.info.columns[2].stray.rows == {"30 without %": 2}


@pytest.mark.parametrize(
    "rows",
    [
        ["a,0,3,4,2", "b,3,-2e-16,5,1", "c,4,5,1e-16,6", "d,2,1,6,0"],
        ["a,0,,,", "b,3,0,,", "c,4,5,0,", "d,2,1,6,0"],
        ["a,,3,4,2", "b,,,5,1", "c,,,,6", "d,,,,"],
        ["a,0,0,0,0", "b,3,0,0,0", "c,4,5,0,0", "d,2,1,6,0"],
        ["a,0", "b,3,0", "c,4,5,0", "d,2,1,6,0"],
    ],
    ids=["round-off", "lower", "upper without diagonal", "zero-filled", "ragged"],
)
def test_distance_matrix_is_completed(rows):
    dataset = read_content("\n".join([",a,b,c,d", *rows]))
    expected = [(0, 3, 4, 2), (3, 0, 5, 1), (4, 5, 0, 6), (2, 1, 6, 0)]
    assert (dataset.frame.drop("row_name").rows(), dataset.info.distance_matrix) == (expected, True)


def test_asymmetric_square_table_is_unchanged():
    dataset = read_content("a,b,c\n0,1,2\n3,0,4\n5,6,0\n")
    assert (dataset.frame.row(0), dataset.info.distance_matrix) == ((0, 1, 2), False)
