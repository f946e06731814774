"""What an experiment finds."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class System:
    name: str
    label: str
    baseline: str | None  # the name of the system that this one is tested against
    paper_bleu: float | None


@dataclass(frozen=True)
class Score:
    bleu: float
    low: float
    high: float
    gain: float | None  # over the baseline
    p_value: float | None
    signature: str


@dataclass(frozen=True)
class LengthGroup:
    min_words: int
    max_words: int | None
    sentences: int
    score: Score

    @property
    def label(self) -> str:
        return f"{self.min_words}–{self.max_words}" if self.max_words else f"{self.min_words}+"


@dataclass(frozen=True)
class Row:
    system: System
    models: list[str]
    translation: Path
    score: Score
    by_length: list[LengthGroup] = field(default_factory=list)
