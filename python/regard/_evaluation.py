"""Scores of output against references."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _native
from ._arguments import File, Setting, flags_of, is_file, listed, path_of, utf8
from ._commands import note
from ._errors import warn
from ._results import Alignment, Result

Lines: TypeAlias = File | Iterable[str | Result | Alignment]


@dataclass(frozen=True, slots=True)
class Score:
    """One metric's result, with the fields of `regard evaluate --format json`.

    Attributes:
        name, signature: As sacreBLEU gives them.
        details: Such as BLEU's precisions.
        confidence: With `confidence=True`, the "low" and "high" ends of a 95% interval.
        comparison: With a `baseline`: its score, the "difference", and the "p_value".
        by_length: With `by_length=True`, an entry for each group of sentences.
    """

    name: str
    score: float
    signature: str
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    confidence: dict[str, float] | None = field(default=None, repr=False)
    comparison: dict[str, Any] | None = field(default=None, repr=False)
    by_length: list[dict[str, Any]] | None = field(default=None, repr=False)


def evaluate(
    outputs: Lines,
    *references: Lines,
    metrics: Iterable[str] = ("bleu", "chrf"),
    source: Lines | None = None,
    baseline: Lines | None = None,
    **settings: Setting,
) -> dict[str, Score]:
    """Scores outputs against references, and gives a score under each name of `metrics`.

    Each text is the path of a file, or a list with a str, a result or an alignment for each line.

    Args:
        *references: One such text for each set of right answers.
        metrics: Such as "bleu", "chrf", "ter", "accuracy", "word-error" and "aer".
        source: What was translated, for `by_length`, "word-error" and "phone-error".
        baseline: Another system's outputs, to compare with by paired bootstrap.
        **settings: The other flags of `regard evaluate`, such as `tokenize="none"`.
    """
    if misplaced := settings.keys() & {"input", "reference", "references"}:
        raise TypeError(f"{min(misplaced)} is no keyword here; call evaluate(outputs, references)")
    asked = metrics if isinstance(metrics, str) else ",".join(metrics)
    scores = _native.evaluate(
        _text_of(outputs, "output"),
        [_text_of(each, f"reference-{n}") for n, each in enumerate(references, 1)],
        _text_of(source, "source"),
        _text_of(baseline, "baseline"),
        flags_of(settings | {"metrics": asked}),
        note,
        warn,
    )
    names = dict.fromkeys(asked.replace(",", " ").split())
    return {name: Score(**json.loads(score)) for name, score in zip(names, scores, strict=True)}


def _text_of(lines: Lines | None, role: str) -> tuple[bytes, list[bytes] | None]:
    if lines is None or is_file(lines):
        return path_of(lines or ""), None
    texts = (
        str(line) if isinstance(line, Result | Alignment) else line
        for line in listed(lines, role)  # type: ignore[arg-type]
    )
    return role.encode(), [utf8(text, role, index) for index, text in enumerate(texts)]
