"""The command line of an experiment, and the three files that it ends with."""

import argparse
import asyncio
import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Coroutine
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from . import recipe
from .corpora import Corpus
from .files import locked, write_whole
from .program import Failure, Program, build_folder, find_program, usable_cores
from .recipe import Sizes
from .results import Row
from .workshop import Model, Workshop


@dataclass(frozen=True)
class Outcome:
    title: str
    corpus: Corpus
    models: dict[str, Model]
    rows: list[Row]
    tables: list[str]
    figure: str
    notes: list[str]


@dataclass(frozen=True)
class Setup:
    name: str
    folder: Path
    sizes: Sizes
    seed: int
    jobs: int
    precision: str


Experiment = Callable[[Workshop], Coroutine[Any, Any, Outcome]]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not '{text}'")
    return int(text)


def read_setup(name: str, description: str | None, full: Sizes, quick: Sizes) -> Setup:
    parser = argparse.ArgumentParser(
        description=description, epilog="Stop it when you like: the same command carries on."
    )
    parser.add_argument(
        "--quick", action="store_true", help="aim at 15 minutes on two cores, not two hours"
    )
    for flag, default, text in [
        ("--steps", None, f"updates for each model (default: {full.steps}; quick: {quick.steps})"),
        (
            "--hidden-size",
            None,
            f"units in a layer (default: {full.hidden}; quick: {quick.hidden})",
        ),
        ("--seed", 1, "decides start values, batches and dropout (default: 1)"),
        ("--jobs", usable_cores(), "models trained side by side (default: one for each core)"),
    ]:
        parser.add_argument(flag, type=positive, default=default, metavar="N", help=text)
    parser.add_argument(
        "--precision",
        choices=["fp32", "bf16"],
        default="fp32",
        help="bf16 is faster where the processor has it (default: fp32)",
    )
    parser.add_argument(
        "--output", type=Path, metavar="FOLDER", help=f"default: build/papers/{name}[-quick]"
    )
    flags = parser.parse_args()

    sizes = quick if flags.quick else full
    hidden = flags.hidden_size or sizes.hidden
    embedding = max(1, sizes.embedding * hidden // sizes.hidden)
    sizes = replace(sizes, hidden=hidden, embedding=embedding, steps=flags.steps or sizes.steps)
    folder = flags.output or build_folder() / "papers" / (f"{name}-quick" if flags.quick else name)
    return Setup(name, folder, sizes, flags.seed, flags.jobs, flags.precision)


def as_markdown(setup: Setup, outcome: Outcome) -> str:
    machines = " and ".join(sorted({model.machine for model in outcome.models.values()}))
    notes = [
        outcome.corpus.description,
        *outcome.notes,
        *recipe.describe(setup.sizes, setup.seed),
        f"Times are by the clock, for one thread of {machines} in {setup.precision}.",
        f"BLEU signature: `{outcome.rows[0].score.signature}`",
    ]
    parts = [
        f"# {outcome.title}",
        f"![{outcome.title}]({setup.name}.svg)",
        *outcome.tables,
        "\n".join(f"- {note}" for note in notes),
    ]
    return "\n\n".join(parts) + "\n"


def as_json(setup: Setup, outcome: Outcome, version: str) -> str:
    record = {
        "title": outcome.title,
        "data": outcome.corpus.description,
        "program": version,
        "machine": {"system": platform.platform(), "cores": usable_cores(), "jobs": setup.jobs},
        "sizes": asdict(setup.sizes),
        "seed": setup.seed,
        "precision": setup.precision,
        "search": recipe.SEARCH,
        "scoring": recipe.SCORING,
        "models": {name: asdict(model) for name, model in outcome.models.items()},
        "rows": [asdict(row) for row in outcome.rows],
    }
    text = json.dumps(record, indent=2, default=lambda path: os.path.relpath(path, setup.folder))
    return text + "\n"


def conduct(setup: Setup, experiment: Experiment) -> None:
    path = find_program()
    version = subprocess.check_output([path, "--version"], text=True).strip()
    work = setup.folder / "work"
    work.mkdir(parents=True, exist_ok=True)
    page, figure, record = (setup.folder / f"{setup.name}.{end}" for end in ("md", "svg", "json"))

    with locked(work) as lock:
        # Left by an unfinished run, they would pass for its results.
        for old in (page, figure, record):
            old.unlink(missing_ok=True)
        program = Program(path, setup.jobs, lock)
        training = recipe.training(setup.sizes, setup.seed)
        workshop = Workshop(program, version, work, training, recipe.machine(setup.precision))
        outcome = asyncio.run(experiment(workshop))
        write_whole(record, as_json(setup, outcome, version))
        write_whole(figure, outcome.figure)
        write_whole(page, as_markdown(setup, outcome))

    print("\n\n".join(outcome.tables))
    print(f"Wrote {page}, {figure} and {record}", file=sys.stderr)


def main(
    name: str, description: str | None, experiment: Experiment, *, full: Sizes, quick: Sizes
) -> None:
    try:
        conduct(read_setup(name, description, full, quick), experiment)
    except (Failure, OSError) as failure:
        print(f"error: {str(failure).rstrip()}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Stopped. The same command carries on.", file=sys.stderr)
        sys.exit(130)
