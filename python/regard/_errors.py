"""Exceptions and warnings."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType

_MOST_LISTED = 5
_SPACES_AND_JOINERS = "\u00a0\u2009\u200c\u200d\u202f\u3000"  # of ordinary writing


class Error(RuntimeError):
    """Any failure that Regard reports. The message names the cause and any way out."""

    __module__ = "regard"


class InputError(Error, ValueError):
    """A wrong call or bad input: something that the caller can mend."""

    __module__ = "regard"


class NotKeptError(InputError, AttributeError):
    """For a property that was not asked for, so that `hasattr` and inspectors pass it by."""


class RegardWarning(UserWarning):
    """What the command line prints as a warning."""

    __module__ = "regard"


def printable(message: str, kept: str = "\n\t") -> str:
    """Messages quote users' text. This escapes what a terminal would obey or hide."""
    kept += _SPACES_AND_JOINERS
    return "".join(c if c.isprintable() or c in kept else repr(c)[1:-1] for c in message)


def warn(message: str) -> None:
    """Warns in the name of the code that called into the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(printable(message), RegardWarning, stacklevel=level)


def warn_about(kind: str, warnings_of_each: Iterable[list[str]]) -> None:
    """Gives one warning for a call, however many of its items have one."""
    found = [
        f"the {kind} at index {index}: {message}"
        for index, messages in enumerate(warnings_of_each)
        for message in messages
    ]
    lines = [printable(line, kept="") for line in found[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        lines.append(f"and {len(found) - _MOST_LISTED} more")
    if lines:
        warn("\n".join(lines))
