"""Files that survive a kill, and names that follow from what a file was made of."""

import contextlib
import fcntl
import gzip
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path


def fingerprint(ingredients: object) -> str:
    """A digest of JSON-like data, in which a path stands for its file's contents."""

    def contents(path: Path) -> str:
        return hashlib.sha256(path.read_bytes()).hexdigest()

    text = json.dumps(ingredients, sort_keys=True, default=contents)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return data.decode().removesuffix("\n").split("\n")


def write_whole(path: Path, text: str) -> None:
    """The file gets its name only when it is complete."""
    part = path.with_name(path.name + ".part")
    part.write_text(text, encoding="utf-8")
    part.replace(path)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Keeps other runs out of a folder for as long as any process has the descriptor."""
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another run in {folder} to end", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.fileno()
