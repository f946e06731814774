"""The program's commands, run in this process."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass

from . import _native
from ._arguments import Setting, flags_of
from ._errors import InputError, printable, warn

_log = logging.getLogger("regard")


@dataclass(frozen=True, slots=True)
class Progress:
    """Where a training run stands after an update.

    Attributes:
        epoch: From 1.
        fraction: Of the whole run; early stopping may end it sooner.
        seconds: Since the run began, earlier sittings included.
        seconds_left: An estimate; infinite if only early stopping ends the run.
        loss: Per target token, over recent updates.
        unit: Empty for updates. For other work, what `step` counts, such as "pictures".
    """

    step: int
    epoch: int
    fraction: float
    seconds: float
    seconds_left: float
    loss: float
    target_tokens_per_second: float
    unit: str


def run(
    command: str, /, *, progress: Callable[[Progress], object] | None = None, **flags: Setting
) -> str:
    """Runs any command that works on files, and returns what it would print as its results.

    For example, `regard.run("quantize", model="a.regard", output="small.regard")`.
    """
    if command == "serve":  # it has no end, and would speak from threads of its own
        raise InputError("a server needs a process of its own; start `python -m regard serve`")
    # A forgotten input would leave the call waiting on standard input, deaf to Ctrl-C.
    if command in ("translate", "evaluate") and not (flags.get("input") or flags.get("config")):
        raise InputError(f'name the file to {command} with input; "-" is standard input')
    return _native.run(command.encode(), flags_of(flags), note, warn, reporter(progress))


def reporter(
    progress: Callable[[Progress], object] | None,
) -> Callable[[_native.Progress], object] | None:
    if progress is None:
        return None
    if not callable(progress):
        raise TypeError(f"progress must be a function, not {type(progress).__name__}")
    return lambda now: progress(Progress(*now))


def note(message: str) -> None:
    _log.info(printable(message))
