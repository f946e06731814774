"""Measures Regard's speed and memory, against PyTorch and OpenNMT-py, and prints Markdown tables.

The parts:
  training    the reference workload, against both
  characters  a small character model on CMUdict, against PyTorch
  decoding    beam search on a file, against both, with the same weights
  latency     the wait for a first line, and for one word
  scaling     more threads, more input and more pairs
  ranks       two MPI ranks against one
  features    pictures through ResNet-50, against timm
  lengths     local and global attention, from 50 to 5,000 tokens
  models      each of Regard's models against the reference
  release     this program against the one that --release names

With none named, all but the last five are run, which takes about eight minutes on two fast cores.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from common.processes import usable_cores
from common.workbench import ROOT, Workbench
from parts import (
    decoding,
    every_model,
    features,
    latency,
    lengths,
    ranks,
    release,
    scaling,
    training,
)
from publishing import chart, length_chart, page

PARTS = {
    "training": training.reference,
    "characters": training.characters,
    "decoding": decoding.measure,
    "latency": latency.measure,
    "scaling": scaling.measure,
    "ranks": ranks.measure,
    "features": features.measure,
    "lengths": lengths.measure,
    "models": every_model.measure,
    "release": release.measure,
}
PAGES = [ROOT / "docs/performance.md", ROOT / "bench/README.md"]
NO_CMUDICT = "the character model needs cmudict/train.tsv.gz in the folder that REGARD_DATA names"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART")
    add("--models", action="store_true", help="the same as naming the part")
    add("--write", action="store_true", help="put the tables into the page, and draw its chart")
    add("--page", type=Path, help="by default the manual's, or the benchmarks' own")
    add("--model", type=Path, help="the reference model; by default it is trained, once")
    add("--release", type=Path, help="an earlier release's program, which can read --model")
    add("--student", type=Path, help="a model from `regard distill`, to set beside the release's")
    add("--avx2", action="store_true", help="hide newer instructions from every program")
    add("--threads", type=positive, default=usable_cores(), help="by default one a core")
    add("--rounds", type=positive, help="by default 3 or 5, as suits the part")
    add("--steps", type=positive, help="timed updates in a run of training")
    add("--warmup", type=positive, help="updates before those")
    add(
        "--lines",
        type=positive,
        help="sentences to translate, or pictures; by default 1,000 or 400",
    )
    add("--data", type=Path, required=True, help="Multi30k's tok folder; scripts/bench finds it")
    add("--build", type=Path, default=ROOT / "build", help="use this build as it is")
    return parser


def find_cmudict() -> Path | None:
    folder = os.environ.get("REGARD_DATA")
    file = Path(folder or "") / "cmudict/train.tsv.gz"
    return file if folder and file.is_file() else None


def main() -> None:
    parser = make_parser()
    flags, cmudict = parser.parse_intermixed_args(), find_cmudict()
    named = [*flags.parts, "models"] if flags.models else flags.parts
    for part in named:
        if part not in PARTS:
            parser.error(f"there is no part '{part}'; choose from {', '.join(PARTS)}")
    if flags.model and not flags.model.is_file():
        parser.error(f"there is no file {flags.model}")
    for program in (flags.build / "bin/regard", flags.build / "bin/regard_peak"):
        if not program.is_file():
            parser.error(f"there is no {program}; leave out --build to have it built")

    parts = [part for part in PARTS if part in (named or list(PARTS)[:-5])]
    if not cmudict and {"characters", "latency"} & set(parts):
        if "characters" in named:
            parser.error(NO_CMUDICT)
        print(f"Left out: {NO_CMUDICT}.", file=sys.stderr)
        parts = [part for part in parts if part != "characters"]
    pages = [flags.page] if flags.page else PAGES
    suffix = "-avx2" if flags.avx2 else ""
    homes = {part: page.holding(pages, part + suffix) for part in parts if flags.write}
    if flags.avx2:
        os.environ["LD_PRELOAD"] = str(flags.build.resolve() / "bin/libregard_avx2_alone.so")

    with tempfile.TemporaryDirectory(prefix="regard-bench-") as scratch:
        bench = Workbench(
            build=flags.build,
            scratch=Path(scratch),
            multi30k=flags.data,
            cmudict=cmudict,
            threads=flags.threads,
            model=flags.model,
            release=flags.release,
            student=flags.student,
            rounds=flags.rounds,
            steps=flags.steps,
            warmup=flags.warmup,
            lines=flags.lines,
        )
        for part in parts:
            markdown = PARTS[part](bench)
            print(f"## {part.capitalize()}\n\n{markdown}\n", flush=True)
            if flags.write:
                page.write_section(homes[part], part + suffix, markdown)
                chart.write_beside(homes[part])
                length_chart.write_beside(homes[part])


if __name__ == "__main__":
    main()
