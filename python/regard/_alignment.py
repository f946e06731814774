"""Word alignments that are learnt from pairs, with no model."""

from collections.abc import Callable, Iterable

from . import _native
from ._arguments import Pair, Setting, cells_of, flags_of, listed
from ._commands import Progress, note, reporter
from ._errors import warn, warn_about
from ._results import Alignment, Weights


def align(
    pairs: Iterable[Pair],
    *,
    train: Iterable[Pair] = (),
    progress: Callable[[Progress], object] | None = None,
    **settings: Setting,
) -> list[Alignment]:
    """Learns from the (source, target) pairs which words translate which, and links them.

    An alignment's `attention` and `reverse_attention` are the two directions' probabilities.

    Args:
        train: More pairs to learn from, which are not answered.
        progress: Is called now and then with how far it has come.
        **settings: Such as `source_units="char"`, `combine`, `threshold` and `threads`.
    """
    read = _texts_of(pairs, "pairs")
    answers = _native.align(
        read, _texts_of(train, "train"), flags_of(settings), note, warn, reporter(progress)
    )
    alignments = []
    for links, warnings, there, returning in answers:
        back = returning or []
        weights = Weights(there, len(back)), Weights(back, len(there))
        alignments.append(Alignment(links, warnings, *weights))
    warn_about("pair", (alignment.warnings for alignment in alignments))
    return alignments


def _texts_of(pairs: Iterable[Pair], role: str) -> list[tuple[bytes, bytes]]:
    rows = (cells_of(pair, index) for index, pair in enumerate(listed(pairs, role)))
    return [(source, target) for source, target, *_tags in rows]
