"""The label column: its classes, the positive one, missing labels and typos."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from string import punctuation
from typing import Any

import numpy as np
from attrs import evolve

from vsframe.data.attributes import Attribute, Text, is_number
from vsframe.data.column import Column, to_narrowest_array
from vsframe.errors import BadInput, did_you_mean, format_option, some_of
from vsframe.io.inference.boolean_labels import BOOLEAN_PAIRS, BOOLEAN_WORDS, find_boolean_pair
from vsframe.io.inference.coercion import coerce_column, coerce_to_categories
from vsframe.io.inference.column_types import clean_column, infer_column
from vsframe.io.inference.normalization import format_cell, get_spelling_key, normalize_text
from vsframe.io.inference.numbers import (
    NOT_AVAILABLE_TOKENS,
    is_missing_number,
    is_numeral,
    parse_number,
)
from vsframe.io.raw_table import RawTable


def get_label_key(text: str) -> str:
    """Like `get_spelling_key`, except that Y and y are one label, and "yes." is not "yes"."""
    folded = text.casefold()
    return folded if folded.removesuffix(".") in BOOLEAN_WORDS else get_spelling_key(text)


def drop_unlabelled_rows(table: RawTable, index: int, classes: Sequence[Any]) -> RawTable:
    """Drop the rows of `table` that have no label in column `index`. `classes` are known labels."""
    column = table.columns[index].encode().drop_unused_values()
    texts = [normalize_text(format_cell(cell)) for cell in column.values.tolist()]
    known = set(map(format_cell, classes))
    tokens = _find_missing_label_tokens(set(texts) - {"", "?"}, known) | ({"", "?"} - known)
    kept = table.take(column.map_to_rows(np.array([text not in tokens for text in texts], bool)))
    if dropped_count := len(table.rows) - len(kept.rows):
        if not len(kept.rows):
            raise BadInput(
                f"In {table.name}, column {table.names[index]} has no labels. Fill them in, or name"
                f" the column of labels with {format_option('target')}."
            )
        written = f" ({some_of(sorted(tokens - {'', '?'}))})" if tokens - {"", "?"} else ""
        rows = f"{dropped_count:,} row{'s' * (dropped_count > 1)}"
        kept = kept.add_note(f"left out {rows} without a label{written}")
    return _strip_final_periods(kept, index, known)


def _find_missing_label_tokens(texts: set[str], known: set[str]) -> set[str]:
    """Among numbers or yes and no, NA is no label. Among other words it may be North America."""
    tokens = set(filter(is_missing_number, texts - known))
    others = (texts | known) - tokens
    if not tokens or find_boolean_pair(texts | known) or ("-" in tokens and "+" in others):
        tokens -= {"-", "--", "–"}
        others = (texts | known) - tokens
    folded = {text.casefold() for text in others}
    if others and (
        all(map(is_numeral, others)) or (len(folded) == 2 and find_boolean_pair(folded))
    ):
        return tokens
    if find_boolean_pair(folded):
        return {token for token in tokens if token.casefold() in NOT_AVAILABLE_TOKENS}
    return {token for token in tokens if token.startswith("#")}


def _strip_final_periods(table: RawTable, index: int, known: set[str]) -> RawTable:
    """C4.5's test files end each row with a period."""
    column = clean_column(table.columns[index].encode())
    cells = column.values.tolist()
    if not cells or not all(isinstance(cell, str) and cell.endswith(".") for cell in cells):
        return table
    stripped = [cell[:-1] for cell in cells]
    if known & set(cells) or not (known.issuperset(stripped) or find_boolean_pair(stripped)):
        return table
    columns = (*table.columns[:index], column.recode(stripped), *table.columns[index + 1 :])
    return evolve(table, columns=columns)


def read_labels(
    table: RawTable, index: int, declared: Attribute | None, positive: Hashable, notes: list[str]
) -> Column:
    """Read column `index` of `table`, with its classes in `declared` or else in sorted order.

    Unless the user chose a `positive` label, a third one beside yes and no is added to `notes`.
    """
    if declared is not None and declared.values and declared.declared:
        return _reorder_classes(coerce_column(table, index, declared), declared.values)
    if isinstance(declared, Text):
        return sort_classes(coerce_column(table, index, declared))
    cells = clean_column(table.columns[index].encode()).values[:100]
    letters = {text for text in map(format_cell, cells) if len(text) == 1}
    key = get_label_key if not letters or find_boolean_pair(letters) else get_spelling_key
    labels = sort_classes(infer_column(table, index, notes, categorical=True, key=key))
    _check_label_typos(labels, table, index, notes if positive is None else [])
    return labels


def match_labels(table: RawTable, index: int, classes: Sequence[Any], positive: Hashable) -> Column:
    """Read column `index` of a further `table` as the `classes` of the training table.

    Any boolean pair stands for any other. A near miss of `positive` is an error.
    """
    known = list(dict.fromkeys([*classes, *([] if positive is None else [positive])]))
    labels = coerce_to_categories(table, index, known, get_label_key)
    own, pair = labels.values.tolist(), find_boolean_pair(map(format_cell, known))
    if pair and (own_positive := infer_positive_label(own)) is not None:
        words = [pair[label != own_positive] for label in own]
        labels = labels.recode([match_label_style(word, known) for word in words])
    new_labels = sorted((label for label in labels.values.tolist() if label not in known), key=str)
    for label in new_labels:
        is_beside_pair = pair and not all(map(is_number, [*known, label]))
        is_typo = is_beside_pair or did_you_mean(label, [] if positive is None else [positive])
        if is_typo and not find_boolean_pair(map(format_cell, [*known, label])):
            raise table.make_cell_error(
                index,
                labels.match_value(label),
                f"{label!r} is not one of the labels learned from ({some_of(known)})."
                f"{did_you_mean(label, known)} Correct it, or empty the cell to leave the row out.",
            )
    return _reorder_classes(labels, known + new_labels)


def sort_classes(labels: Column) -> Column:
    classes = labels.get_present_values().tolist()
    classes.sort(key=None if all(map(is_number, classes)) else str)
    return _reorder_classes(labels, classes)


def _reorder_classes(labels: Column, classes: Sequence[Any]) -> Column:
    codes_by_class = {label: code for code, label in enumerate(classes)}
    codes = np.array([codes_by_class.get(label, -1) for label in labels.values.tolist()], np.int32)
    return Column(to_narrowest_array(classes), labels.map_to_rows(codes, -1))


def infer_positive_label(classes: Sequence[Any]) -> Hashable:
    """Return the positive label if `classes` are a boolean pair, or half of one."""
    pair = find_boolean_pair(map(format_cell, classes))
    return pair and match_label_style(pair[0], classes)


def match_label_style(word: str, classes: Sequence[Any]) -> Hashable:
    """Return the one of `classes` that is the boolean `word`, or else `word` in their style."""
    like: Hashable = next((label for label in classes if _fold_label(label) == word), classes[0])
    if _fold_label(like) == word:
        return like
    if not isinstance(like, str):
        return word == "true" if isinstance(like, bool) else parse_number(word)
    return word.upper() if like.isupper() else word.title() if like.istitle() else word


def resolve_positive_label(
    requested: Hashable, classes: Sequence[Any], table: str, target: str
) -> Hashable:
    """Return the one of `classes` that `requested` names; if it is None, the positive boolean.

    `table` and `target` are the names for the error message.
    """
    if requested is None:
        return infer_positive_label(classes) if classes else True
    text = normalize_text(format_cell(requested))
    for is_same in (
        lambda label: label == requested or format_cell(label) == text,
        lambda label: _fold_label(label) == text.casefold() or label == parse_number(text),
    ):
        if matches := list(filter(is_same, classes)):
            return matches[0]  # type: ignore[no-any-return]
    if not classes or find_boolean_pair([text, *map(format_cell, classes)]):  # no positive yet
        return parse_number(text) if classes and is_number(classes[0]) else requested
    if requested is True and (boolean := infer_positive_label(classes)) is not None:
        return boolean
    raise BadInput(
        f"In {table}, no row has the label {requested!r}.{did_you_mean(requested, classes)}"
        f" Column {target} has {some_of(classes)}: give one of those to"
        f" {format_option('positive')}, or name the label's column with {format_option('target')}."
    )


def _check_label_typos(labels: Column, table: RawTable, index: int, notes: list[str]) -> None:
    """Beside yes and no, a third spelling is an error, and a single other class is noted."""
    classes = labels.values.tolist()
    if len(classes) > 12 or all(map(is_number, classes)):
        return
    counts = dict(zip(classes, np.bincount(labels.codes).tolist(), strict=True))
    booleans = _find_boolean_classes(sorted(counts, key=counts.__getitem__, reverse=True))
    others = [label for label in classes if label not in booleans] if booleans else []
    pair = " and ".join(map(str, booleans))
    for label in others:
        if _is_misspelling(_fold_label(label), list(map(_fold_label, booleans)), len(others)):
            raise table.make_cell_error(
                index,
                labels.match_value(label),
                f"the label {label!r} stands among {pair}. Correct it, or empty the cell to leave"
                " the row out.",
            )
    if len(booleans) == 2 and len(others) == 1:
        row = table.rows[labels.match_value(others[0]).argmax()]
        notes.append(f"took {others[0]!r} (first in row {row}) for a third class beside {pair}")


def _find_boolean_classes(classes: Sequence[Any]) -> list[Any]:
    """Return the earliest two classes that are a boolean pair, or else one boolean word."""
    words = {
        _fold_label(label): label
        for label in reversed(classes)
        if _fold_label(label) in BOOLEAN_WORDS
    }
    pairs = [[words[a], words[b]] for a, b in BOOLEAN_PAIRS if a in words and b in words]
    singles = [[label] for label in words.values()]
    return min(
        pairs or singles, key=lambda candidate: sum(map(classes.index, candidate)), default=[]
    )


def _is_misspelling(word: str, booleans: Sequence[str], other_count: int) -> bool:
    """Return whether `word` is another boolean word, or a typo for one of `booleans`."""
    if word.strip(punctuation) in booleans:
        return True
    if word in BOOLEAN_WORDS:  # among single letters and digits it may be one class of many
        return len(booleans) == 2 and (other_count == 1 or len(word + booleans[0]) > 2)
    return any(
        abs(len(word) - len(own)) <= 1
        and (len(own) > 1 if len(booleans) == 2 else own in ("yes", "true", "false"))
        and SequenceMatcher(None, word, own).ratio() > 0.65
        for own in booleans
    )


def _fold_label(label: object) -> str:
    return format_cell(label).casefold()
