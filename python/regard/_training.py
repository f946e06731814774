"""Training from files or from lists."""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from ._arguments import File, Pair, Setting, is_file, listed
from ._commands import Progress, run_command
from ._errors import InputError
from ._files import write_pairs
from ._model import Model, load

Pairs: TypeAlias = File | Sequence[File] | Iterable[Pair] | Sequence[Sequence[os.PathLike[str]]]

# These hold for every file of a run, so they would apply to the one that a list is written to.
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
            (source, target) or (source, target, tags); or for several corpora, a list that has
            a tuple of `pathlib.Path` for each.
        valid: The pairs that choose the weights to keep. By default, some are held out.
        model: The file to write. Without it, a run that ends well leaves no file.
        progress: Is called after each update.
        threads, precision, device: As for `load`. They also hold for the model that is returned.
        **settings: The other flags of `regard train`, such as `max_time="10m"`.
    """
    model = model or _model_named_in(settings.get("config"))
    if model is None and settings.get("resume"):
        raise InputError("resume needs the file of the run to carry on; name it with model")
    with tempfile.TemporaryDirectory(prefix="regard-") as folder, _model_file(model) as path:
        flags = {
            "train": _as_files(train, Path(folder, "train.jsonl"), settings),
            "valid": _as_files(valid, Path(folder, "valid.jsonl"), settings),
            "model": path,
            "threads": threads,
            "precision": precision,
            "device": device,
        }
        run_command("train", flags | settings, progress)
        return load(path, threads=threads, precision=precision, device=device)


def _as_files(pairs: Pairs | None, spare: Path, settings: Mapping[str, Setting]) -> object:
    """The value of the flag for these pairs. If they are text, they are written to `spare`."""
    if pairs is None or is_file(pairs):
        return pairs
    # An iterator may be longer than memory allows.
    items: Iterator[object] = (
        pairs if isinstance(pairs, Iterator) else iter(listed(pairs, spare.stem))  # type: ignore[arg-type]
    )
    try:
        first = next(items)
    except StopIteration:
        raise InputError(f"{spare.stem} holds no pairs; give some") from None
    names_corpus = isinstance(first, list | tuple) and all(
        isinstance(cell, os.PathLike) for cell in first
    )
    if is_file(first) or names_corpus:
        return [first, *items]
    for name in _FILE_LAYOUT:
        if settings.get(name) not in (None, "none"):
            raise InputError(
                f"{name} describes files, and {spare.stem} is a list, whose order is always "
                "(source, target, tags); give train and valid both as files, or both as lists "
                f"without {name}"
            )
    return write_pairs(spare, itertools.chain([first], items))


def _model_named_in(config: Setting) -> str | None:
    """A temporary file must not take the place of one that the TOML file asks for."""
    if not is_file(config) or not Path(config).is_file():
        return None
    import tomllib

    with contextlib.suppress(OSError, ValueError):  # the library says what is wrong with it
        name = tomllib.loads(Path(config).read_text("utf-8-sig")).get("model")
        return name if isinstance(name, str) else None
    return None


@contextlib.contextmanager
def _model_file(named: File | None) -> Iterator[File]:
    """A temporary file stays if the run is stopped, so that its work is not lost."""
    if named is not None:
        yield named
        return
    path = Path(tempfile.mkdtemp(prefix="regard-"), "model.regard")
    try:
        yield path
    except BaseException as error:
        if path.exists():
            error.add_note(f"to carry on, add model={str(path)!r} and resume=True")
        else:
            shutil.rmtree(path.parent)
        raise
    shutil.rmtree(path.parent)
