"""Python handles Ctrl-C only between native calls, so a long job is made of several."""

import time
from collections.abc import Callable
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_FIRST_SIZE = 64
_LARGEST_SIZE = 1024  # the library works through no more than this at a time
_SECONDS_EACH = 0.5


def in_chunks(job: Callable[[list[Item]], list[Answer]], items: list[Item]) -> list[Answer]:
    """Chunks grow while they are quick, since large ones make better batches.

    No answer depends on its neighbours, so none depends on the clock.
    """
    answers: list[Answer] = []
    size = _FIRST_SIZE
    while True:  # the options are checked even if there is no item
        first, began = len(answers), time.monotonic()
        answers += job(items[first : first + size])
        if len(answers) == len(items):
            return answers
        if time.monotonic() - began < _SECONDS_EACH:
            size = min(2 * size, _LARGEST_SIZE)
