"""Commands read files, so lists are written out for them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from ._arguments import cells_of, utf8
from ._errors import InputError


def write_pairs(path: Path, pairs: Iterable[object]) -> Path:
    """As JSON Lines, in which no character of a text can be taken for the table's layout."""
    width = None
    with path.open("w", encoding="utf-8") as file:
        for index, pair in enumerate(pairs):
            cells = [cell.decode() for cell in cells_of(pair, index)]
            width = width or len(cells)
            if len(cells) != width:
                raise InputError(
                    f"the pair at index {index} has length {len(cells)} and the first {width}; "
                    "give tags with every pair, or with none"
                )
            record = dict(zip(["source", "target", "tags"], cells, strict=False))
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return path


def write_lines(path: Path, texts: Iterable[object], role: str) -> Path:
    with path.open("wb") as file:
        for index, text in enumerate(texts):
            line = utf8(text, role, index)
            if b"\n" in line:
                raise InputError(f"the {role} at index {index} holds a line feed; take it out")
            file.write(line + b"\n")
    return path


def write_whole(path: Path, content: bytes) -> None:
    """After a kill or a full disk, the file is as it was before."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder, a pipe or a device; name a file")
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
