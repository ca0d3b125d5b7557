"""Format numbers and users' text for display."""

import math
import re

from partita.schemas.results import Result

# Control codes, bidirectional controls, and characters that XML forbids.
_UNSAFE_CHARACTERS = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)

METHOD_NAMES = {
    "kmeans": "k-means",
    "kmedians": "k-medians",
    "kmedoids": "k-medoids",
    "kprototypes": "k-prototypes",
    "gmm": "a Gaussian mixture",
    "lca": "latent class analysis",
    "mixed": "a mixture of numbers and categories",
    "regression": "a mixture of regressions",
    "hierarchical": "hierarchical clustering",
    "fuzzy": "fuzzy c-means",
    "dbscan": "DBSCAN",
    "hdbscan": "HDBSCAN",
    "spectral": "spectral clustering",
    "modal": "modal clustering",
    "block": "block clustering",
    "condorcet": "Condorcet clustering",
    "additive_tree": "an additive tree",
    "diana": "divisive clustering",
    "leiden": "Leiden clustering",
    "genie": "Genie",
    "lumbermark": "Lumbermark",
}


def format_method_name(name: str) -> str:
    return METHOD_NAMES.get(name, name.replace("_", " "))


def make_printable(text: str, width: int | None = None) -> str:
    """Replace control characters with spaces, and truncate to `width` characters."""
    text = _UNSAFE_CHARACTERS.sub(" ", text)
    return text if width is None or len(text) <= width else text[: width - 1] + "…"


def format_number(value: float | None, spread: float | None = None) -> str:
    """Use three significant digits, or as many as are required to show a difference of `spread`.

    Thousands are separated from 10,000 on, so that a year reads as a year.
    """
    if value is None or not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    exponent = math.floor(math.log10(abs(value)))
    last_digit_power = exponent - 2
    if spread and 0 < spread < abs(value):
        last_digit_power = max(
            min(last_digit_power, math.floor(math.log10(spread)) - 1), exponent - 14
        )
    if not -5 < exponent < 15:
        return f"{value:.{exponent - last_digit_power}e}"
    return f"{value:{_get_separator(value)}.{max(-last_digit_power, 0)}f}"


def format_exact_number(value: float) -> str:
    """Use as many digits as `value` has, up to 15."""
    return f"{value:{_get_separator(value)}.15g}"


def _get_separator(value: float) -> str:
    return "," if abs(value) >= 9999.5 else ""


def format_percent(fraction: float) -> str:
    """Round, but never to 0% or 100% unless the fraction is exactly that."""
    if 0 < fraction <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= fraction < 1 - 1e-12 else f"{fraction:.0%}"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def join_abridged(texts: list[str], max_count: int) -> str:
    """Join the first `max_count` texts with commas, and count the others."""
    other_count = len(texts) - max_count
    return ", ".join(texts[:max_count]) + f" and {other_count:,} more" * (other_count > 0)


def format_headline(result: Result, unit: str) -> str:
    items = format_count(result.n, unit)
    if result.k > 1 or (result.k == 1 and result.noise):
        return f"{format_count(result.k, 'cluster')} in {items}"
    return f"No separate clusters in {items}"
