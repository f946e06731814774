"""Data frames in and out. Any library's will do that names its columns as pandas does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ._errors import InputError
from ._results import Result

COLUMN_SETTINGS = ("source_column", "target_column", "features_column")


def is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def are_columns(value: object) -> bool:
    """As (frame["word"], frame["phones"]) are."""
    return (
        isinstance(value, tuple | list)
        and len(value) in (2, 3)
        and all(hasattr(item, "to_list") and not is_frame(item) for item in value)
    )


def pairs_in(value: Any, role: str, named: Sequence[object] = (None, None, None)) -> Any:
    """The rows of a frame or of columns. Anything else comes back as it is.

    `named` has the source's column, the target's and the tags', as their flags take them.
    """
    if is_frame(value):
        value = [value[name] for name in _chosen(list(value.columns), role, named)]
    elif not are_columns(value):
        return value
    return rows_of(value, role)


def rows_of(given: Iterable[Iterable[object]], role: str) -> list[tuple[object, ...]]:
    columns = [list(column) for column in given]
    if len({len(column) for column in columns}) > 1:
        sizes = " and ".join(str(len(column)) for column in columns)
        raise InputError(f"the columns of {role} have {sizes} rows; give each as many")
    rows = list(zip(*columns, strict=True))
    for index, row in enumerate(rows):
        if not all(isinstance(cell, str) for cell in row):
            raise InputError(
                f"row {index} of {role} has a cell that is missing or not text: {row!r}; "
                "drop it, or read the file with dtype=str, keep_default_na=False, "
                'so that "null" stays a word'
            )
    return rows


def _chosen(names: list[Any], role: str, named: Sequence[object]) -> list[Any]:
    def find(wanted: object) -> Any:
        if isinstance(wanted, int) and 1 <= wanted <= len(names):
            return names[wanted - 1]
        if not isinstance(wanted, int) and wanted in names:
            return wanted
        raise InputError(
            f"{role} has no column {wanted!r}; give a name of {names}, or a number from 1"
        )

    source, target, tags = (None if one in (None, "none") else find(one) for one in named)
    free = [name for name in names if name not in (source, target, tags)]
    takes_tags = len(names) == 3 and all(one is None for one in named)
    if len(free) != (source is None) + (target is None) + takes_tags and None in (source, target):
        raise InputError(
            f"{role} has the columns {names}; choose with source_column and target_column"
        )
    chosen = [free.pop(0) if name is None else name for name in (source, target)]
    return [*chosen, *(free if takes_tags else [] if tags is None else [tags])]


def to_frame(results: Iterable[Result]) -> Any:
    """A pandas frame with a row for each output, so with `n_best` several for each source.

    Its columns are source, features (if there are tags), rank (from 1), text, confidence,
    log_probability, origin and checks. Its index is the source's place in `results`.
    """
    import pandas  # type: ignore[import-untyped, import-not-found, unused-ignore]

    rows, index = [], []
    for place, result in enumerate(results):
        source, _, tags = result.source.partition("\t")
        for rank, found in enumerate(result.hypotheses, 1):
            checks = " ".join(result.checks) if rank == 1 else ""
            figures = found.confidence, found.log_probability
            rows.append((source, tags, rank, found.text, *figures, found.origin, checks))
            index.append(place)
    names = "source features rank text confidence log_probability origin checks"
    frame = pandas.DataFrame(rows, index=index, columns=names.split())
    return frame if any(row[1] for row in rows) else frame.drop(columns="features")
