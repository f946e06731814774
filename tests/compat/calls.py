"""A fixture's calls. Each line of NAME.jsonl has a `command`, its `input` and its `output`."""

import contextlib
import json
import shutil
from pathlib import Path

from program import as_text, lines, run

EXACT = {"threads": 1, "precision": "fp32"}


def read_calls(model):
    return [json.loads(line) for line in lines(model.with_suffix(".jsonl").read_text("utf-8"))]


def answer(model, command, texts):
    """The JSON values that a command prints. It runs beside the model, where any grids are."""
    with contextlib.chdir(model.parent):
        printed = run(*command.split(), stdin=as_text(texts), model=model.name, **EXACT).stdout
    return [json.loads(each) for each in ([printed] if command[:4] == "info" else lines(printed))]


def resume(checkpoint, **flags):
    """Carries a run on to its end in the current folder, with only the settings that it holds."""
    shutil.copy(checkpoint, "resumed.regard.checkpoint")
    pairs = checkpoint.with_name("pairs.tsv")
    files = {"train": pairs, "valid": pairs, "model": "resumed.regard"}
    run("train", resume=True, **files, **EXACT, **flags)
    return Path("resumed.regard").resolve()
