"""The text that stands for a column or a level: its label in the file, or else its name."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, takewhile

from partita.schemas.datasets import ColumnInfo
from partita.tables.values import get_level_key
from partita.views.formatting import make_printable


class DisplayLabels:
    """The variable labels and value labels of a table."""

    def __init__(self, columns: Iterable[ColumnInfo]) -> None:
        self._columns = {column.name: column for column in columns}
        self._shortened: dict[int, dict[str, str]] = {}
        self._value_labels: dict[str, dict[str, str]] = {}

    def get_column_label(self, name: str) -> str | None:
        column = self._columns.get(name)
        return column.label if column and column.label != name else None

    def get_value_label(self, name: str, level: str) -> str | None:
        """Return the label of `level` in the column `name`. A repeated label gains its code."""
        if name not in self._value_labels:
            column = self._columns.get(name)
            labels = (column.value_labels if column else None) or {}
            counts = Counter(labels.values())
            self._value_labels[name] = {
                get_level_key(code): label if counts[label] == 1 else f"{label} ({code})"
                for code, label in labels.items()
                if label.strip()
            }
        labels = self._value_labels[name]
        return labels.get(get_level_key(level)) if labels else None

    def format_column(self, name: str, width: int = 40) -> str:
        """Return printable text of at most `width` characters that identifies the column."""
        if len(name) <= width and not self.get_column_label(name):
            return make_printable(name)
        if width not in self._shortened:
            self._shortened[width] = self._shorten_all(width)
        return self._shortened[width].get(name) or make_printable(name, width)

    def format_level(self, name: str, level: str, width: int = 40) -> str:
        """Return printable text of at most `width` characters for a level of the column `name`."""
        return make_printable(self.get_value_label(name, level) or level, width)

    def _shorten_all(self, width: int) -> dict[str, str]:
        """The items of a question grid share a stem, so a long text keeps what follows the stem."""
        texts = {name: self.get_column_label(name) or name for name in self._columns}
        stem_lengths = _count_shared_words(text for text in texts.values() if len(text) > width)
        endings = {
            name: "…" + text.split(" ", stem_lengths[text])[-1] if stem_lengths[text] else text
            for name, text in texts.items()
        }
        counts = Counter(make_printable(ending, width) for ending in endings.values())
        truncated_counts = Counter(make_printable(text, width) for text in texts.values())

        def shorten_text(name: str) -> str:
            text = make_printable(endings[name], width)
            if counts[text] == 1:
                return text
            if truncated_counts[text := make_printable(texts[name], width)] == 1:
                return text
            if self.get_column_label(name):
                return make_printable(f"{name}: {endings[name]}", width)
            return _truncate_middle(make_printable(name), width)

        return {name: shorten_text(name) for name in texts}


def _count_shared_words(texts: Iterable[str]) -> Counter[str]:
    """Return each text's most leading words in common with another, excluding its last word."""
    counts: Counter[str] = Counter()
    for pair in pairwise(sorted(set(texts))):
        word_pairs = zip(*(text.split(" ")[:-1] for text in pair), strict=False)
        shared_count = len(list(takewhile(lambda words: words[0] == words[1], word_pairs)))
        for text in pair:
            counts[text] = max(counts[text], shared_count)
    return counts


def _truncate_middle(text: str, width: int) -> str:
    head = (width - 1) // 2
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"
