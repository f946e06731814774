"""Pictures to features with ResNet-50, against timm in PyTorch."""

import json
import os
import sys
from functools import partial
from pathlib import Path

from common import report
from common.processes import Command, execute
from common.rounds import ratios, take_turns
from common.workbench import Workbench

PICTURES = 400
ENCODER = "timm/resnet50.a1_in1k"


def measure(bench: Workbench) -> str:
    folder = Path(os.environ.get("REGARD_DATA", "")) / "flickr8k/images"
    if not folder.is_dir():
        sys.exit("this part needs flickr8k/images in the folder that REGARD_DATA names")
    pictures = sorted(folder.iterdir())[: bench.lines or PICTURES]
    threads = ["--threads", str(bench.threads)]

    def regard(precision: str, _round: int) -> float:
        flags = ["--image-encoder", ENCODER, "--precision", precision, *threads]
        command: Command = [bench.regard, "features", *flags, "--output", bench.scratch / precision]
        return len(pictures) / execute([*command, *pictures], bench.threads).seconds

    errors: dict[str, float] = {}

    def pytorch(precision: str, _round: int) -> float:
        flags = ["--encoder", ENCODER, "--precision", precision, *threads]
        command: Command = [*bench.pytorch.command("pytorch_features"), *flags]
        found = execute([*command, "--ours", bench.scratch / precision, *pictures], bench.threads)
        answer = json.loads(found.output)
        errors[precision] = answer["error"]
        return float(len(pictures) / answer["seconds"])

    execute([bench.regard, "features", "--output", bench.scratch, pictures[0]], 1)  # to fetch it
    rounds, rows = bench.rounds or 3, []
    for precision in dict.fromkeys(["fp32", bench.best_precision]):
        runs = {"ours": partial(regard, precision), "theirs": partial(pytorch, precision)}
        ours, theirs = take_turns(runs, rounds).values()
        rows.append(
            {
                "Pictures a second": precision,
                "Regard": report.median_and_range(ours, ".1f"),
                "timm in PyTorch": report.median_and_range(theirs, ".1f"),
                "Regard is faster by": report.median_and_range(ratios(ours, theirs), ".2f"),
                "Largest error": f"{errors[precision]:.0e}",
            }
        )
    conditions = bench.conditions(rounds, f"{len(pictures)} of Flickr8k's JPEGs")
    return report.section(report.paragraph(conditions), report.table(rows))
