"""Writing a model's file."""

import os
from pathlib import Path

from ._errors import InputError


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
