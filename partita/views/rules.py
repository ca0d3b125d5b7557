"""A few conditions on the input's columns that reproduce the clusters: the leaves of a tree."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from partita.algorithms.decision_tree import Path, Split, fit_tree
from partita.arrays import NOISE, Floats, Ints
from partita.errors import NotApplicable
from partita.schemas.rules import Condition, Rule, RuleSet
from partita.schemas.shape import CATEGORIES
from partita.views.column_statistics import GroupedRows, Variable, list_variables
from partita.views.context import ViewContext
from partita.views.formatting import format_exact_number, join_abridged
from partita.views.labels import DisplayLabels

MAX_CLUSTERS = 100
MAX_COLUMNS = 100
MAX_TRAINING_ROWS, MIN_TRAINING_ROWS, MAX_TRAINING_CELLS = 30_000, 1_000, 4_000_000
MIN_CLUSTER_TRAINING_ROWS = 100
HELD_OUT_FRACTION = 0.25
RULES_PER_CLUSTER, MIN_RULE_LIMIT = 2, 10
MAX_DESCRIBED_LEVELS = 8


def build_rules(context: ViewContext) -> RuleSet:
    variables, notes = _select_variables(context)
    rows = GroupedRows(context)
    weights = np.ones(len(rows.groups)) if rows.weights is None else rows.weights
    training, training_weights, held_out_weights = _split_rows(context, weights, len(variables))
    y, levels = rows.groups[training], dict[str, list[str]]()

    def read_column(variable: Variable) -> Floats:
        context.run.raise_if_cancelled()
        if variable.type == "numeric":
            return rows.get_numbers(variable.name)
        codes, levels[variable.name] = rows.get_category(variable.name)
        return np.where(codes < 0, np.nan, codes)

    X = np.array([read_column(variable)[training] for variable in variables]).T
    if len(variables) > MAX_COLUMNS:
        notes.append(f"Of {len(variables):,} columns, the best {MAX_COLUMNS} were considered.")
        kept = _screen_columns(X, y)
        X, variables = X[:, kept], [variables[column] for column in kept]
    # lca models a rating scale as nominal, but a rule reads better with adjacent levels.
    ordered_names = {each.name for each in variables if each.type in ("numeric", "ordinal")} | {
        column.name
        for column in context.dataset.info.columns
        if column.type == "ordinal" and (column.value_labels or column.level_order)
    }
    level_counts = np.array(
        [0 if v.name in ordered_names else len(levels[v.name]) for v in variables]
    )
    max_rule_count = max(RULES_PER_CLUSTER * int(np.count_nonzero(rows.sizes)), MIN_RULE_LIMIT)
    tree = fit_tree(X, level_counts, y, training_weights, max_rule_count, context.run)

    get_column = cache(lambda column: read_column(variables[column]))
    has_missing = cache(lambda column: bool(np.isnan(get_column(column)).any()))
    rules, correct_weights, names = [], np.zeros(rows.bins), context.outcome.names
    labels = context.display_labels
    for leaf, path, members in tree.partition_rows(np.arange(len(weights)), get_column):
        correct = members[rows.groups[members] == leaf.label]
        correct_weights[leaf.label] += held_out_weights[correct].sum()
        conditions, phrases = [], []
        for column, steps in _group_by_column(path).items():
            name = variables[column].name
            includes_missing = has_missing(column) and all(
                split.is_missing_left == is_left for split, is_left in steps
            )
            if name in levels:
                condition = _build_level_condition(name, steps, levels[name], includes_missing)
                conditions.append(condition)
                phrases.append(
                    _describe_levels(condition, levels[name], has_missing(column), labels)
                )
            else:
                bounds = list(_build_bounds(name, steps, get_column(column), includes_missing))
                conditions += bounds
                phrases.append(_describe_bounds(bounds, labels))
        index = leaf.label if leaf.label < context.k else NOISE
        rule = Rule(
            label=names.get_label(index),
            name=names.get_name(index),
            conditions=conditions,
            clauses=phrases,
            description=" and ".join(phrases) or "every row",
            row_count=len(members),
            precision=weights[correct].sum() / weights[members].sum(),
            recall=min(weights[correct].sum() / rows.totals[leaf.label], 1),
        )
        rules.append((leaf.label, rule))

    covered = {group for group, _ in rules}
    if uncovered := [g for g in range(context.k) if rows.sizes[g] and g not in covered]:
        listed_names = join_abridged([names.format_name(group) for group in uncovered], 10)
        notes.append(f"No short rule isolates these clusters: {listed_names}.")
    return RuleSet(
        accuracy=_compute_accuracy(rows, held_out_weights, correct_weights),
        baseline_accuracy=rows.totals.max() / rows.totals.sum(),
        held_out_count=np.count_nonzero(held_out_weights),
        rules=[rule for _, rule in sorted(rules, key=lambda each: (each[0], -each[1].recall))],
        notes=notes,
    )


def _select_variables(context: ViewContext) -> tuple[list[Variable], list[str]]:
    """Return the columns that rules may test, and a note if they are not the used ones."""
    if context.by_columns:
        raise NotApplicable("Rules describe clusters of rows, and this job clustered the columns.")
    if context.k > MAX_CLUSTERS:
        raise NotApplicable(
            f"Rules describe at most {MAX_CLUSTERS} clusters, and this job has {context.k:,}."
        )
    variables = [v for v in list_variables(context)[0] if v.type in {"numeric", *CATEGORIES}]
    if not context.vector_name and context.metric != "precomputed":
        auxiliary_names = context.outcome.spec.method.get_auxiliary_columns()
        return [each for each in variables if each.used or each.name in auxiliary_names], []
    source = "a vector" if context.vector_name else "a distance matrix"
    if illustrative := [variable for variable in variables if not variable.used]:
        return illustrative, [f"The job clustered {source}, so the rules use the other columns."]
    raise NotApplicable(
        f"This job clustered {source}, and the table has no other number or category to test."
    )


def _split_rows(
    context: ViewContext, weights: Floats, column_count: int
) -> tuple[Ints, Floats, Floats]:
    """Return the training rows (m,), their weights (m,), and each row's held-out weight (n,).

    A frequency weight counts observations, so those are divided between the two sides.
    """
    rng, roles = context.seeded_run.make_rng("rules"), context.outcome.spec.columns
    is_frequency = roles.weight is not None and roles.weight_type == "frequency"
    held_out_weights = weights.copy()
    max_count = min(max(MAX_TRAINING_CELLS // column_count, MIN_TRAINING_ROWS), MAX_TRAINING_ROWS)
    samples, sample_weights = [], []
    for members in filter(len, context.members):
        count = max(len(members) * max_count // len(weights), MIN_CLUSTER_TRAINING_ROWS)
        available_count = len(members) - int(HELD_OUT_FRACTION * len(members)) * (not is_frequency)
        sample = rng.choice(members, min(count, available_count), replace=False)
        held_out_weights[sample] = 0
        if is_frequency:
            expected_counts = HELD_OUT_FRACTION * weights[sample]
            # Rounding at random keeps the fraction, also among weights of 1.
            counts = np.floor(expected_counts + rng.random(len(sample)))
            counts[0] = np.floor(expected_counts[0])  # So that the cluster has a training row.
            held_out_weights[sample] = np.minimum(counts, weights[sample])
        remainders = weights[sample] - held_out_weights[sample]
        sample, remainders = sample[remainders > 0], remainders[remainders > 0]
        samples.append(sample)
        sample_weights.append(remainders * (weights[members].sum() / remainders.sum()))
    return np.concatenate(samples), np.concatenate(sample_weights), held_out_weights


def _screen_columns(X: Floats, y: Ints) -> Ints:
    """Return the columns on which the classes' means differ most, in equal numbers by class."""
    centred = X / np.maximum(np.nan_to_num(np.fmax.reduce(np.abs(X))), 1e-300)
    centred -= np.nansum(centred, axis=0) / np.maximum((~np.isnan(X)).sum(axis=0), 1)
    centred = np.nan_to_num(centred, copy=False)
    effects = np.abs((np.unique(y)[:, None] == y) @ centred)
    effects /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    ranks = np.argsort(np.argsort(-effects, kind="stable"))
    return np.sort(np.argsort(ranks.min(axis=0), kind="stable")[:MAX_COLUMNS])


def _compute_accuracy(
    rows: GroupedRows, held_out_weights: Floats, correct_weights: Floats
) -> float | None:
    """Weight each cluster's held-out accuracy by its size, as the split is stratified."""
    totals = np.bincount(rows.groups, held_out_weights, rows.bins)
    if not (is_tested := totals > 0).any():
        return None
    accuracies = np.minimum(correct_weights[is_tested] / totals[is_tested], 1)
    return float(np.average(accuracies, weights=rows.totals[is_tested]))


def _group_by_column(path: Path) -> dict[int, list[tuple[Split, bool]]]:
    steps: dict[int, list[tuple[Split, bool]]] = {}
    for split, is_left in path:
        steps.setdefault(split.column, []).append((split, is_left))
    return steps


def _build_level_condition(
    name: str, steps: list[tuple[Split, bool]], levels: list[str], includes_missing: bool
) -> Condition:
    codes = np.arange(len(levels), dtype=np.float64)
    is_included = np.all([split.find_left_rows(codes) == is_left for split, is_left in steps], 0)
    included = [levels[code] for code in np.flatnonzero(is_included)]
    return Condition(column=name, operator="in", value=included, includes_missing=includes_missing)


def _build_bounds(
    name: str, steps: list[tuple[Split, bool]], values: Floats, includes_missing: bool
) -> Iterator[Condition]:
    low = max((split.threshold for split, is_left in steps if not is_left), default=-math.inf)
    high = min((split.threshold for split, is_left in steps if is_left), default=math.inf)
    if low >= high:
        yield Condition(column=name, operator="in", value=[], includes_missing=True)
        return
    if low > -math.inf:
        yield Condition(column=name, operator=">", value=low, includes_missing=includes_missing)
    elif high == math.inf:  # Any value that is not missing.
        high = float(np.nanmax(values))
    if high < math.inf:
        yield Condition(column=name, operator="<=", value=high, includes_missing=includes_missing)


def _describe_levels(
    condition: Condition, levels: list[str], has_missing: bool, labels: DisplayLabels
) -> str:
    """List the included levels, or the excluded ones if that is much shorter."""
    assert isinstance(condition.value, list)
    name, included_levels = condition.column, set(condition.value)
    texts: dict[bool, list[str]] = {True: [], False: []}
    for level in levels:
        texts[level in included_levels].append(labels.format_level(name, level))
    if has_missing:
        texts[condition.includes_missing].append("(missing)")
    is_negated = len(texts[True]) > 2 * len(texts[False])
    listed = join_abridged(texts[not is_negated], MAX_DESCRIBED_LEVELS)
    if len(texts[not is_negated]) == 1:
        return f"{labels.format_column(name, 60)} {'≠' if is_negated else '='} {listed}"
    return f"{labels.format_column(name, 60)} {'not ' * is_negated}in {{{listed}}}"


def _describe_bounds(conditions: list[Condition], labels: DisplayLabels) -> str:
    first, subject = conditions[0], labels.format_column(conditions[0].column, 60)
    bounds = [format_exact_number(c.value) for c in conditions if isinstance(c.value, float)]
    if not bounds:
        return f"{subject} is missing"
    if len(bounds) == 2:
        phrase = f"{bounds[0]} < {subject} ≤ {bounds[1]}"
    else:
        phrase = f"{subject} {'≤' if first.operator == '<=' else '>'} {bounds[0]}"
    return phrase + " (or missing)" * first.includes_missing
