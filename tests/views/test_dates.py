import datetime

import pytest

from partita.views.profile import build_profile, build_profile_table

X = [0.1, 0.2, 0.3, 9.1, 9.2, 9.3, 9.4]
DAYS = [(1999, 12, 30), (2000, 1, 1), (2000, 1, 3), (2024, 2, 27), (2024, 2, 29), (2024, 3, 2)]
DATES = [datetime.datetime(*day, tzinfo=datetime.UTC) for day in DAYS]


@pytest.fixture
def build_date_profile(make_context):
    def build_profile_with(values, name="date"):
        table = {"x": X, name: [*values, None]}
        return build_profile(make_context(table, "kmeans", {"columns": {"use": ["x"]}}, k=2))

    return build_profile_with


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%d", "%Y/%-m/%-d", "%d.%m.%Y", "%-m/%-d/%Y", "%d/%m/%y", "%d-%b-%y"),
        *("%-d %B %Y", "%b %-d, %Y", "%Y%m%d", "%Y-%m-%d 00:00:00", "unix"),
    ],
)
def test_each_format_gives_the_same_statistics(build_date_profile, date_format):
    profile = build_date_profile(
        int(date.timestamp()) if date_format == "unix" else date.strftime(date_format)
        for date in DATES
    )
    index = [column.name for column in profile.columns].index("date")
    assert (profile.columns[index].type, profile.columns[index].used) == ("date", False)
    assert profile.columns[index].separation == pytest.approx(1, abs=1e-6)
    late, early = (cluster.columns[index] for cluster in profile.clusters)
    assert late.dates.model_dump() == {
        "mean": "2024-02-29",
        "sd_days": pytest.approx(2),
        "min": "2024-02-27",
        "q1": "2024-02-28",
        "median": "2024-02-29",
        "q3": "2024-03-01",
        "max": "2024-03-02",
    }
    assert (late.missing, early.dates.median, early.mean) == (1, "2000-01-01", None)
    table = build_profile_table(profile).filter(column="date")
    assert table["date_median"].to_list() == ["2024-02-29", "2000-01-01"]


@pytest.mark.parametrize("time_format", ["%Y-%m-%dT%H:%M:%S.%f", "%m/%d/%Y %-I:%M:%S %p"])
def test_times_of_day_are_kept(build_date_profile, time_format):
    times = [datetime.datetime(2024, 5, 31, hour, 30, 5) for hour in (0, 1, 11, 12, 13, 23)]
    profile = build_date_profile(time.strftime(time_format) for time in times)
    dates = next(column.overall.dates for column in profile.columns if column.type == "date")
    assert (dates.min, dates.median, dates.max) == tuple(
        f"2024-05-31T{time}" for time in ("00:30:05", "12:00:05", "23:30:05")
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([f"0{day}/03/2024" for day in range(1, 7)], "whether the day or the month comes first"),
        ([f"25/03/{year}" for year in (48, 55, 61, 73, 84, 99)], "do not show the century"),
        ([f"{day} janvier 2024" for day in range(1, 7)], "not in one known format"),
    ],
)
def test_ambiguous_dates_are_omitted_with_the_cause(build_date_profile, values, cause):
    profile = build_date_profile(values)
    assert [column.name for column in profile.columns] == ["x"]
    assert cause in profile.notes[0]


def test_postal_codes_get_no_mean(build_date_profile):
    profile = build_date_profile([90210, 10001, 60614, 94103, 73301, 10001], "zip")
    assert [column.name for column in profile.columns] == ["x"]
    assert "'zip'" in profile.notes[0]
