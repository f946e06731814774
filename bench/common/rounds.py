"""Speed on a shared machine drifts, so contenders take turns and are compared within a round."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

Result = TypeVar("Result")


def take_turns(
    contenders: Mapping[str, Callable[[int], Result]], rounds: int
) -> dict[str, list[Result]]:
    """Calls each contender with each round's number, which may serve as its seed."""
    results: dict[str, list[Result]] = {name: [] for name in contenders}
    for number in range(1, rounds + 1):
        for name, contender in contenders.items():
            results[name].append(contender(number))
            print(f"Round {number}, {name}: {results[name][-1]}", file=sys.stderr)
    return results


def ratios(these: Sequence[float], those: Sequence[float]) -> list[float]:
    return [this / that for this, that in zip(these, those, strict=True)]
