"""Keywords by class-based TF-IDF (Grootendorst, 2022), and example texts, for each cluster."""

import numpy as np
import polars as pl

from partita.arrays import Floats, Ints
from partita.tables.values import take_strided_sample
from partita.views.context import ViewContext

MAX_KEYWORDS = 10
MAX_EXAMPLES = 3
MAX_EXAMPLE_CHARACTERS = 300
SAMPLE_ROWS = 50_000

_MAX_SAMPLE_CHARACTERS = 20_000_000
_MAX_TEXT_CHARACTERS = 5000
_MIN_RATE_RATIO = 1.5  # Of a term's rate in its cluster to its rate in the other rows.
_MIN_Z_SCORE = 3.5  # Where the clusters are not of vectors, and the texts may be unrelated to them.
# Chinese and Japanese have no spaces, so two ideographs count as a term.
_TERM = r"\p{Han}{2}|[\p{L}--\p{Han}](?:'?[[\p{L}\p{M}\p{N}]--\p{Han}]){1,39}"
_WORD = r"\p{Han}{2}|[\S--\p{Han}]+"
_ENGLISH_STOP_WORDS = """
    a about after all also am an and any are aren't as at be because been before being but by can
    can't cannot could did didn't do does doesn't don't for from had has hasn't have haven't he her
    here him his how i'd i'll i'm i've if in into is isn't it it's its just me more my no not of on
    or our please she should so some than that the their them then there these they this those to
    too us very was wasn't we were what what's when where which who why will with won't would you
    your
"""


def find_text_columns(context: ViewContext) -> list[str]:
    """Return the columns of free text that the job did not use or ignore, longest texts first."""
    roles, dataset = context.outcome.spec.columns, context.dataset
    word_counts = {}
    for column in dataset.info.columns:
        name, declared = column.name, roles.types.get(column.name)
        if name in (*roles.ignore, roles.truth) or declared not in (None, "text"):
            continue
        if column.survey_metadata or column.level_order or dataset.frame[name].dtype != pl.String:
            continue
        sample = take_strided_sample(dataset.frame[name], 200).str.head(_MAX_TEXT_CHARACTERS)
        word_count = sample.str.count_matches(_WORD).sum() / max(len(sample), 1)
        # A name has two words, and the level of a category seldom has more than three.
        minimum = {"text": 1.5 if context.vector_name else 2.5, "nominal": 4.0}.get(column.type)
        if declared or (minimum and word_count >= minimum):
            word_counts[name] = word_count
    return sorted(word_counts, key=lambda name: -word_counts[name])


def compute_keywords(
    context: ViewContext, names: list[str], weights: Floats | None
) -> list[list[str]]:
    """Return the keywords of each cluster, then of the noise. `weights` has one for each item."""
    items = context.sample_items(SAMPLE_ROWS, min_count=200)
    max_characters = min(_MAX_TEXT_CHARACTERS, _MAX_SAMPLE_CHARACTERS // len(items) // len(names))
    texts = context.dataset.frame[names][context.input_indices[items]].select(
        pl.concat_str(pl.all().str.head(max_characters), separator=" ", ignore_nulls=True)
    )
    columns = {
        "item": items,
        "group": context.groups[items],
        "weight": np.ones(len(items)) if weights is None else weights[items] / weights.mean(),
        "term": texts.to_series().str.to_lowercase().str.replace_all("\u2019", "'"),
    }
    counts = (
        pl.DataFrame(columns)
        .with_columns(pl.col("term").str.extract_all(_TERM), size=pl.len().over("group"))
        .explode("term")
        .filter(~pl.col("term").is_in(_ENGLISH_STOP_WORDS.split()))
        .group_by("group", "term", maintain_order=True)
        .agg(pl.col("size").first(), count=pl.col("weight").sum(), texts=pl.col("item").n_unique())
    )
    count = pl.col("count")
    group_total, term_total, total = (
        count.sum().over("group"),
        count.sum().over("term"),
        count.sum(),
    )
    other_rate = ((term_total - count) / (total - group_total)).fill_nan(0)
    expected = term_total * group_total / total
    z_score = (count - expected) / (expected * (1 - group_total / total)).sqrt()
    is_significant = (z_score >= _MIN_Z_SCORE) & (pl.col("texts") >= 4)
    score = count / group_total * (1 + total / pl.col("group").n_unique() / term_total).log()
    ranked = (
        counts.with_columns(score=score.round(12))
        .filter(
            count / group_total >= _MIN_RATE_RATIO * other_rate,
            (pl.col("texts") >= 2) | (pl.col("size") < 10),
            pl.lit(True) if context.vector_name else is_significant,
        )
        .sort("score", "term", descending=[True, False])
        .group_by("group")
        .agg(pl.col("term").head(MAX_KEYWORDS))
    )
    keywords = dict(ranked.iter_rows())
    return [keywords.get(group, []) for group in range(context.k + 1)]


def find_example_texts(
    context: ViewContext, name: str, items: Ints, outlier_scores: Floats
) -> list[str]:
    """Return the distinct texts of the most typical `items`."""
    column = context.dataset.frame[name]
    rows = context.input_indices[items[np.argsort(outlier_scores[items], kind="stable")]]
    texts = column.gather(rows[:1000]).drop_nulls().str.strip_chars()
    texts = texts.filter(texts != "").unique(maintain_order=True).head(MAX_EXAMPLES)
    return [
        text if len(text) <= MAX_EXAMPLE_CHARACTERS else text[: MAX_EXAMPLE_CHARACTERS - 1] + "…"
        for text in texts
    ]
