"""Find levels that differ only in how they were typed, such as "North", "north" and "North."."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

_MIN_MERGED_LENGTH = 4  # Shorter strings, such as "AA" and "aa", may be different codes.
_MAX_VARIANT_FRACTION = 0.25


def fold_level(level: str) -> str:
    """Return `level` without case, extra spaces, invisible characters or a final full stop."""
    words = unicodedata.normalize("NFKC", level).casefold().split()
    return "".join(filter(str.isprintable, " ".join(words))).rstrip(".")


def group_similar_levels(levels: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for level in levels:
        groups[fold_level(level)].append(level)
    return [group for key, group in groups.items() if len(key) > 1 and len(group) > 1]


def find_level_variants(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each rare variant of a word to its usual form. `counts` has each level's frequency."""
    variants: dict[str, str] = {}
    for group in group_similar_levels(counts):
        usual = max(group, key=counts.__getitem__)
        total = sum(counts[level] for level in group)
        if total - counts[usual] <= _MAX_VARIANT_FRACTION * total and all(map(is_word, group)):
            variants |= {level: usual for level in group if level != usual}
    return variants


def is_word(level: str) -> bool:
    """Whether `level` is a word or a phrase, and not a code such as "AaBb" or "Cd4"."""
    words = [word for word in level.split() if word.lower() != word.upper()]
    has_usual_case = all(word.isupper() or word[1:] == word[1:].lower() for word in words)
    return has_usual_case and sum(map(str.isalpha, level)) >= _MIN_MERGED_LENGTH
