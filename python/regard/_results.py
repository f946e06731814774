"""What a model answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any

from ._errors import NotKeptError

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    from ._native import Rows

_DOUBLE_BYTES = 8


@dataclass(frozen=True, slots=True)
class Weights:
    """Attention as the library gives it. A local window takes no room for the zeros around it."""

    rows: Rows
    least_width: int

    def as_array(self) -> NDArray[numpy.float32]:
        import numpy  # it takes longer to import than the rest of the package

        ends = [start + len(weights) // _DOUBLE_BYTES for start, weights in self.rows]
        array = numpy.zeros((len(self.rows), max([self.least_width, *ends])), numpy.float32)
        for row, (start, weights), end in zip(array, self.rows, ends, strict=True):
            row[start:end] = numpy.frombuffer(weights)
        return array


@dataclass(frozen=True, slots=True)
class Hypothesis(Mapping[str, Any]):
    """One output. It is also a mapping with the keys of `--format jsonl`: `hypothesis["text"]`.

    Attributes:
        score: What ranks it: the log-probability, with the length penalty.
        log_probability: Natural, with EOS.
        tokens: Without EOS.
        alignment: With `alignments=True`, its links as (source word, target word), from 0.
        confidence: From 0 to 1.
        origin: "model", or "memory" for a known answer, which has no attention.
    """

    text: str
    score: float
    log_probability: float
    tokens: list[str]
    alignment: list[tuple[int, int]] | None = None
    _weights: Weights | None = field(default=None, repr=False)
    confidence: float = 1.0
    origin: str = "model"

    @property
    def attention(self) -> NDArray[numpy.float32]:
        """A new array, with a row for each token and a column for each of `source_tokens`."""
        if self.origin == "memory":
            raise NotKeptError("an answer from a memory has no attention")
        if self._weights is None:
            raise NotKeptError("the attention was not kept; ask for it with attention_weights=True")
        return self._weights.as_array()

    def __iter__(self) -> Iterator[str]:
        yield from ("text", "score", "log_probability", "tokens", "confidence")
        if self.origin == "memory":
            yield "origin"
        if self.alignment is not None:
            yield "alignment"
        if self._weights is not None:
            yield "attention"

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, key: str) -> Any:
        if key not in iter(self):
            raise KeyError(key)
        return getattr(self, key)


class _Drawable:
    """Holds what is no field, since `pandas.DataFrame(results)` makes a column of each of those."""

    __slots__ = ("_drawer",)
    _drawer: Callable[[str], str] | None


@dataclass(frozen=True, slots=True)
class Result(_Drawable):
    """The answer for one source or picture. In a notebook, it shows as a map of its attention.

    Attributes:
        source: The text with any tags after a tab, or the picture's name.
        text: The best output.
        confidence: The best output's, from 0 to 1.
        hypotheses: From 1 to `n_best`, best first. A blank source gets one, which is empty.
        warnings: Such as that the source was cut, or has symbols that training never saw.
        source_tokens: With `attention_weights=True`, the positions that are attended to.
        grid_columns: For a picture, how many of those positions make a row.
        checks: What looks wrong with the best output, as codes such as "lost" and "repeat".
    """

    source: str
    text: str = field(init=False)
    confidence: float = field(init=False)
    hypotheses: list[Hypothesis]
    warnings: list[str] = field(default_factory=list)
    source_tokens: list[str] | None = None
    grid_columns: int | None = None
    _draw: InitVar[Callable[[str], str] | None] = None
    checks: list[str] = field(default_factory=list)

    def __post_init__(self, _draw: Callable[[str], str] | None) -> None:
        best = self.hypotheses[0] if self.hypotheses else Hypothesis("", 0, 0, [])
        object.__setattr__(self, "text", best.text)
        object.__setattr__(self, "confidence", best.confidence)
        object.__setattr__(self, "_drawer", _draw)

    @property
    def attention(self) -> NDArray[numpy.float32]:
        """The best output's attention. It needs `attention_weights=True`."""
        return self.hypotheses[0].attention

    def svg(self) -> str | None:
        """The heat map that `--attention-svg` draws. The model translates the source again for it.

        None for a blank source, a picture, a model with no attention, or a result that has been
        pickled, which leaves its model behind.
        """
        return (self._drawer and self._drawer(self.source)) or None

    _repr_svg_ = svg

    def __str__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[type[Result], tuple[object, ...]]:
        kept = self.source, self.hypotheses, self.warnings, self.source_tokens, self.grid_columns
        return Result, (*kept, None, self.checks)


@dataclass(frozen=True, slots=True)
class Alignment:
    """The links of one pair. `str()` gives them as `regard align` prints them: "0-0 1-2".

    Attributes:
        links: (source word, target word), from 0, in rising order.
    """

    links: list[tuple[int, int]]
    warnings: list[str]
    _weights: Weights = field(repr=False)
    _reverse_weights: Weights | None = field(repr=False)

    @property
    def attention(self) -> NDArray[numpy.float32]:
        """A new array, with a row for each word of the target and a column for each source word."""
        return self._weights.as_array()

    @property
    def reverse_attention(self) -> NDArray[numpy.float32]:
        """The reverse model's: a row for each word of the source."""
        if self._reverse_weights is None:
            raise NotKeptError("there was one direction; give the other as reverse_model")
        return self._reverse_weights.as_array()

    def __str__(self) -> str:
        return " ".join(f"{source}-{target}" for source, target in self.links)
