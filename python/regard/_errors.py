"""Exceptions and warnings."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType

_MOST_LISTED = 5


class Error(RuntimeError):
    """Any failure that Regard reports. The message names the cause and any way out."""

    __module__ = "regard"


class InputError(Error, ValueError):
    """A wrong call or bad input: something that the caller can mend."""

    __module__ = "regard"


class RegardWarning(UserWarning):
    """What the command line prints as a warning."""

    __module__ = "regard"


def warn(message: str) -> None:
    """Warns in the name of the code that called into the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RegardWarning, stacklevel=level)


def warn_about(kind: str, warnings_of_each: Iterable[list[str]]) -> None:
    """Gives one warning for a call, however many of its items have one."""
    found = [
        f"the {kind} at index {index}: {message}"
        for index, messages in enumerate(warnings_of_each)
        for message in messages
    ]
    if len(found) > _MOST_LISTED:
        found[_MOST_LISTED:] = [f"and {len(found) - _MOST_LISTED} more"]
    if found:
        warn("\n".join(found))
