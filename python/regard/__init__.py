"""Attention-based sequence-to-sequence models, fast on an ordinary CPU.

    model = regard.train([("cat", "k æ t"), ...], model="words.regard")
    regard.load("words.regard").translate(["cab"])[0].text

Keywords are the flags of the command of the same name: `beam_size=10` is `--beam-size 10`. Notes,
such as the settings that were chosen from the data, go to the logger "regard" at level INFO.
"""

from . import _native
from ._alignment import align
from ._commands import Progress, run
from ._errors import Error, InputError, RegardWarning
from ._evaluation import Score, evaluate
from ._frames import to_frame
from ._model import Model, ModelInfo, ensemble, load
from ._results import Alignment, Hypothesis, Result
from ._training import train

__version__: str = _native.version

__all__ = [
    "Alignment",
    "Error",
    "Hypothesis",
    "InputError",
    "Model",
    "ModelInfo",
    "Progress",
    "RegardWarning",
    "Result",
    "Score",
    "align",
    "ensemble",
    "evaluate",
    "load",
    "run",
    "to_frame",
    "train",
]
