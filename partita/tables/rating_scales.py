"""Recognise the answers of English rating scales, such as "Strongly disagree" to "Agree"."""

import re
from collections.abc import Collection

_POLES = [
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("disapprove", "approve"),
    ("oppose", "support|favou?r"),
    ("unhappy", "happy"),
    ("uncomfortable", "comfortable"),
    ("difficult|hard", "easy"),
    ("negative", "positive"),
    ("bad", "good"),
    ("worse", "better"),
    ("low", "high"),
]
_NEUTRAL = "neutral|neither( .+ nor .+)?|undecided|medium|moderate|average|(about )?the same"
# From the strongest to the weakest. The empty pattern is the pole by itself.
_INTENSITIES = [
    "(extremely|completely|totally) ",
    "(strongly|very|much) ",
    "",
    "(moderately|mostly|fairly|quite) ",
    "(somewhat|tend to) ",
    "slightly ",
]
# Each scale is a list of patterns in ascending order.
_SCALES = [
    *(
        [
            *(f"{intensity}({negative})" for intensity in _INTENSITIES),
            _NEUTRAL,
            *(f"{intensity}({positive})" for intensity in reversed(_INTENSITIES)),
        ]
        for negative, positive in _POLES
    ),
    [
        *("never", "almost never|very rarely", "rarely|seldom", "occasionally", "sometimes"),
        *("about half the time", "often|frequently", "very often|very frequently"),
        *("usually|most of the time", "almost always", "always"),
    ],
    [
        *("terrible", "very poor", "poor", "below average", "fair", "average", "above average"),
        *("good", "very good", "excellent"),
    ],
    ["none at all|not at all", "a little", "a moderate amount", "a lot", "a great deal"],
    [
        *(r"not at all( \w+)?|not \w+ at all", r"not (so|very) \w+", r"slightly( \w+)?"),
        *(r"somewhat( \w+)?", r"moderately( \w+)?", r"very( \w+)?", r"extremely( \w+)?"),
    ],
]
_COMPILED_SCALES = [
    re.compile("|".join(f"(?P<r{rank}>{pattern})" for rank, pattern in enumerate(scale)))
    for scale in _SCALES
]
_NON_ANSWER = re.compile(
    r"(i )?(don['\u2019]?t|do not) know|not sure|unsure|no opinion|not applicable|no answer"
    r"|refused|prefer not to (say|answer)"
)
_MAX_LEVELS = 14


def find_scale_order(levels: Collection[str]) -> list[str] | None:
    """Return the answers in order, without any such as "Don't know"; None if they fit no scale."""
    if not 3 <= len(levels) <= _MAX_LEVELS:
        return None
    names = {level: " ".join(level.casefold().replace("_", " ").split()) for level in levels}
    answers = {level: name for level, name in names.items() if not _NON_ANSWER.fullmatch(name)}
    for scale in _COMPILED_SCALES if len(answers) >= 3 else ():
        ranks = {}
        for level, name in answers.items():
            if not (match := scale.fullmatch(name)):
                break
            ranks[level] = int(str(match.lastgroup)[1:])
        if len(set(ranks.values())) == len(answers):
            return sorted(ranks, key=ranks.__getitem__)
    return None
