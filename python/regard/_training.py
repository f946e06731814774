"""Training from files or from lists."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from . import _native
from ._arguments import File, Pair, Setting, cells_of, flags_of, is_file, listed
from ._commands import Progress, note, reporter
from ._errors import InputError, warn
from ._frames import COLUMN_SETTINGS, are_columns, is_frame, pairs_in
from ._model import Model, load

Pairs: TypeAlias = File | Sequence[File] | Iterable[Pair] | Sequence[Sequence[os.PathLike[str]]]

# Given beside a list, these would seem to describe it too.
_FILE_LAYOUT = (
    "source_column",
    "target_column",
    "features_column",
    "header",
    "table_format",
    "encoding",
)


def train(
    train: Pairs | None = None,
    valid: Pairs | None = None,
    *,
    model: File | None = None,
    progress: Callable[[Progress], object] | None = None,
    threads: int | None = None,
    precision: str | None = None,
    device: str | None = None,
    **settings: Setting,
) -> Model:
    """Trains a model, and returns it loaded. Settings that are left out are chosen from the data.

    On Ctrl-C, or if `progress` raises, the run is saved before the exception goes on.
    `resume=True` carries it on.

    Args:
        train: The path of a table; the paths of two line-aligned files; an iterable of
            (source, target) or (source, target, tags); a data frame, whose columns are in that
            order unless `source_column` and the like name them; a tuple of a frame's columns; or
            for several corpora, a list that has a tuple of `pathlib.Path` for each.
        valid: The pairs that choose the weights to keep. By default, some are held out.
        model: The file to write. Without it, a run writes none unless it is stopped.
        progress: Is called after each update.
        threads, precision, device: As for `load`. They also hold for the model that is returned.
        **settings: The other flags of `regard train`, such as `max_time="10m"`.
    """
    if model is None and settings.get("resume") and not settings.get("config"):
        raise InputError("resume needs the file of the run to carry on; name it with model")
    if is_frame(train) or are_columns(train):
        named = [settings.get(name) for name in COLUMN_SETTINGS]
        train, valid = pairs_in(train, "train", named), pairs_in(valid, "valid", named)
        if not is_file(valid):
            settings = {key: value for key, value in settings.items() if key not in COLUMN_SETTINGS}
    else:
        valid = pairs_in(valid, "valid")
    train_files, train_pairs = _files_or_pairs(train, "train", settings)
    valid_files, valid_pairs = _files_or_pairs(valid, "valid", settings)
    flags = {
        "train": train_files,
        "valid": valid_files,
        "model": model or None,
        "threads": threads,
        "precision": precision,
        "device": device,
    }
    path, content = _native.train(
        train_pairs, valid_pairs, flags_of(flags | settings), note, warn, reporter(progress)
    )
    return load(os.fsdecode(path) or content, threads=threads, precision=precision, device=device)


def _files_or_pairs(
    pairs: Pairs | None, role: str, settings: Mapping[str, Setting]
) -> tuple[object, Iterable[list[bytes]]]:
    """The value of the flag for these pairs, or else their texts."""
    if pairs is None or is_file(pairs):
        return pairs, []
    items: Iterator[object] = (
        pairs if isinstance(pairs, Iterator) else iter(listed(pairs, role))  # type: ignore[arg-type]
    )
    try:
        first = next(items)
    except StopIteration:
        raise InputError(f"{role} holds no pairs; give some") from None
    names_corpus = isinstance(first, list | tuple) and all(
        isinstance(cell, os.PathLike) for cell in first
    )
    if is_file(first) or names_corpus:
        return [first, *items], []
    for name in _FILE_LAYOUT:
        if settings.get(name) not in (None, "none"):
            raise InputError(
                f"{name} describes files, and {role} is a list, whose order is always "
                "(source, target, tags); give train and valid both as files, or both as lists "
                f"without {name}"
            )
    return None, (cells_of(pair, i) for i, pair in enumerate(itertools.chain([first], items)))
