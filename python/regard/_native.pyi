# See native/module.cpp. Text goes in as UTF-8, and answers come back as plain values.

from collections.abc import Callable, Iterable

Flags = list[tuple[bytes, list[bytes]]]  # each use of a flag, with its words
Links = list[tuple[int, int]]
Rows = list[tuple[int, bytes]]  # of attention: the first position, and doubles from there on

# text, score, log-probability, tokens, alignment, attention, confidence, origin
Hypothesis = tuple[str, float, float, list[str], Links | None, Rows, float, str]
# hypotheses, warnings, source tokens, grid columns, checks
Result = tuple[list[Hypothesis], list[str], list[str] | None, int, list[str]]
# value, warnings
PairScore = tuple[float | None, list[str]]
# links, warnings, attention, reverse attention
Alignment = tuple[Links, list[str], Rows, Rows | None]
# a name or a path, and any lines in the place of that file
Lines = tuple[bytes, list[bytes] | None]
# These two hold the fields of the public classes, in order.
Progress = tuple[int, int, float, float, float, float, float, str]
ModelInfo = tuple[str, str, bool, bool, bool, dict[str, str], tuple[tuple[str, str], ...]]

version: str
most_text_bytes: int

class Model:
    def info(self) -> ModelInfo: ...
    def translate(self, sources: list[bytes], flags: Flags, /) -> list[Result]: ...
    def translate_file(self, source: bytes, output: bytes, flags: Flags, /) -> list[str]: ...
    def caption(
        self, pictures: list[tuple[bytes, bytes | None]], flags: Flags, /
    ) -> list[Result]: ...
    def score(self, pairs: list[tuple[bytes, bytes]], flags: Flags, /) -> list[PairScore]: ...
    def align(
        self, pairs: list[tuple[bytes, bytes]], flags: Flags, reverse: Model | None
    ) -> list[Alignment]: ...
    def draw(self, source: bytes, flags: Flags, /) -> str: ...

def load(file: bytes, name: bytes, flags: Flags, /) -> Model: ...
def ensemble(models: list[Model], /) -> Model: ...
def run(
    command: bytes,
    flags: Flags,
    note: Callable[[str], object],
    warn: Callable[[str], object],
    progress: Callable[[Progress], object] | None,
) -> str: ...
def train(
    pairs: Iterable[list[bytes]],
    valid: Iterable[list[bytes]],
    flags: Flags,
    note: Callable[[str], object],
    warn: Callable[[str], object],
    progress: Callable[[Progress], object] | None,
) -> tuple[bytes, bytes]: ...  # the model's path, or else its file's content
def align(
    pairs: list[tuple[bytes, bytes]],
    train: list[tuple[bytes, bytes]],
    flags: Flags,
    note: Callable[[str], object],
    warn: Callable[[str], object],
    progress: Callable[[Progress], object] | None,
) -> list[Alignment]: ...
def evaluate(
    output: Lines,
    references: list[Lines],
    source: Lines,
    baseline: Lines,
    flags: Flags,
    note: Callable[[str], object],
    warn: Callable[[str], object],
    /,
) -> list[str]: ...  # each score as JSON
