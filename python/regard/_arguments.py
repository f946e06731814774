"""Checks what callers give, and puts it in the form that the native module takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, TypeAlias, TypeGuard, TypeVar

from . import _native
from ._errors import InputError

if TYPE_CHECKING:
    from ._native import Flags

File: TypeAlias = str | os.PathLike[str]
Word: TypeAlias = File | bool | int | float
# A list is a flag's words, and a list of lists repeats the flag. None leaves it out.
Setting: TypeAlias = Word | Sequence[Word] | Sequence[Sequence[Word]] | None
# A source, a target, and feature tags if the model reads any.
Pair: TypeAlias = Sequence[str]

Item = TypeVar("Item")


def is_file(value: object) -> TypeGuard[File]:
    return isinstance(value, str | os.PathLike)


def flags_of(settings: Mapping[str, object]) -> Flags:
    """Spells keywords as flags. The library checks their names and values."""
    flags = []
    for keyword, value in settings.items():
        if value is None:
            continue
        items = _as_list(value)
        repeats = any(isinstance(item, list | tuple) for item in items)
        name = os.fsencode(keyword.replace("_", "-"))
        for use in items if repeats else [items]:
            flags.append((name, [_word_of(word, keyword) for word in _as_list(use)]))
    return flags


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _word_of(value: object, keyword: str) -> bytes:
    if is_file(value):
        return path_of(value)
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if hasattr(value, "__float__"):  # NumPy's numbers too
        return str(value).encode()
    raise TypeError(f"{keyword} must be text, a number, a bool or a path, not {_kind(value)}")


def path_of(file: File) -> bytes:
    path = os.fsencode(file)
    if b"\0" in path:
        raise InputError(f"{file!r} holds a null character; take it out")
    return path


def listed(items: Iterable[Item], name: str) -> list[Item]:
    """Refuses what would iterate in a way that the caller cannot have meant."""
    if isinstance(items, str | bytes | os.PathLike | Mapping) or hasattr(items, "columns"):
        raise TypeError(f"{name} must be a list or another iterable of items, not {_kind(items)}")
    return list(items)


def utf8(text: object, role: str, index: int, keeps_ending: bool = False) -> bytes:
    """Without a line's ending or a file's byte-order mark, as the command line reads a file."""
    if not isinstance(text, str):
        raise TypeError(f"the {role} at index {index} must be a str, not {_kind(text)}")
    line = text[:-1].removesuffix("\r") if text.endswith("\n") and not keeps_ending else text
    try:
        encoded = (line.removeprefix("\ufeff") if index == 0 else line).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"the {role} at index {index} holds a lone surrogate, so it is not Unicode text; "
            "decode its file with the right encoding"
        ) from None
    if len(encoded) > _native.most_text_bytes:  # the library sees a long list only part by part
        most = _native.most_text_bytes >> 20
        raise InputError(f"the {role} at index {index} is longer than {most} MiB; split it")
    return encoded


def cells_of(pair: object, index: int) -> list[bytes]:
    """The source, the target and any tags."""
    if isinstance(pair, str | bytes | Mapping | Set) or not isinstance(pair, Iterable):
        raise TypeError(f"the pair at index {index} must be a tuple of str, not {_kind(pair)}")
    cells = list(pair)
    if len(cells) not in (2, 3):
        raise InputError(
            f"the pair at index {index} has length {len(cells)}; "
            "give (source, target) or (source, target, tags)"
        )
    roles = ["source", "target", "tags"]
    return [utf8(cell, role, index) for cell, role in zip(cells, roles, strict=False)]


def _kind(value: object) -> str:
    return type(value).__name__
