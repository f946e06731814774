"""What the peers' translators share: their flags, their clock, and the trial of their settings."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch

BATCH_SIZES = (16, 32, 64, 128, 256)
WARMUP_LINES = 16

Translator = Callable[[list[str], int], list[str]]  # of lines, in batches of this size
Loader = Callable[[argparse.Namespace, str], Translator]  # by these flags, in this precision
Model = TypeVar("Model", bound=torch.nn.Module)


def quantized(model: Model) -> Model:
    """With int8 weights, and activations that are quantised as they come."""
    quantization: Any = torch.ao.quantization
    quantization.quantize_dynamic(model, dtype=torch.qint8, inplace=True)
    return model


def timed(translator: Translator, lines: list[str], batch_size: int) -> tuple[list[str], float]:
    translator(lines[:WARMUP_LINES], batch_size)
    start = time.perf_counter()
    return translator(lines, batch_size), time.perf_counter() - start


def trial(load: Loader, flags: argparse.Namespace, lines: list[str]) -> dict[str, object]:
    """The fastest precision at the given batch size, and then its fastest batch size."""
    translators = {}
    for precision in flags.precision:
        try:
            translators[precision] = load(flags, precision)
        except (AttributeError, RuntimeError):
            if precision != "int8":  # which some builds of PyTorch lack
                raise
    by_precision = {p: timed(t, lines, flags.batch_size)[1] for p, t in translators.items()}
    precision = min(by_precision, key=by_precision.__getitem__)
    by_size = {flags.batch_size: by_precision[precision]}
    for size in BATCH_SIZES:
        if size not in by_size and size <= len(lines):
            by_size[size] = timed(translators[precision], lines, size)[1]
    return {"precision": precision, "batch_size": min(by_size, key=by_size.__getitem__)}


def main(description: str | None, load: Loader) -> None:
    """Prints JSON: the seconds that translating took, or the winner of the trial."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--precision", nargs="+", choices=["fp32", "bf16", "int8"], required=True)
    parser.add_argument("--batch-size", type=int, default=64)
    for flag in ("--threads", "--beam-size", "--max-length-ratio", "--max-length-margin"):
        parser.add_argument(flag, type=int, required=True)
    parser.add_argument("--length-penalty", type=float, required=True)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--output", type=Path)
    job.add_argument("--trial", type=int, metavar="LINES", help="find the fastest settings")
    flags = parser.parse_args()
    torch.set_num_threads(flags.threads)
    torch.set_flush_denormal(True)

    lines = flags.input.read_text("utf-8").splitlines()
    if flags.trial:
        print(json.dumps(trial(load, flags, lines[: flags.trial])))
        return
    outputs, seconds = timed(load(flags, flags.precision[0]), lines, flags.batch_size)
    flags.output.write_text("".join(f"{line}\n" for line in outputs), "utf-8")
    print(json.dumps({"seconds": seconds}))
