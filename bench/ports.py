#!/usr/bin/env python3
"""Measures the npm package and the program for Windows against the program for Linux."""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from common import data_sets
from common.rounds import ratios, take_turns
from probes.program import as_file, read_lines, run

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "build/web"
ROUNDS = 3

# Its second pass is timed, since the first has the code compiled.
IN_NODE = """import {readFileSync as read} from 'node:fs';
const [address, model, lines] = JSON.parse(read(0, 'utf8')), bytes = read(model);
let began = performance.now();
const opened = await (await import(address)).load(bytes);
opened.translate(lines[0]);
const start = performance.now() - began;
opened.translate(lines.slice(0, 100));
began = performance.now();
const texts = opened.translate(lines).map(({text}) => text);
console.log(JSON.stringify({start, seconds: (performance.now() - began) / 1000, texts}));"""


def in_node(model: Path, lines: list[str]) -> dict[str, Any]:
    job = json.dumps([(PACKAGE / "index.js").as_uri(), str(model), lines])
    command = ["node", "--input-type=module", "--eval", IN_NODE]
    return dict(json.loads(subprocess.check_output(command, input=job, text=True)))


def with_avx2(model: Path, lines: list[str]) -> float:
    """The seconds of one thread, less those of starting."""

    def seconds(given: list[str]) -> float:
        program = str(data_sets.BUILD / "bin/regard")
        flags = ["--model", str(model), "--threads", "1", "--precision", "fp32"]
        command = [program, "translate", *flags]
        narrowed = os.environ | {"REGARD_INSTRUCTION_SET": "AVX2"}
        began = time.perf_counter()
        subprocess.run(command, input=as_file(given), capture_output=True, check=True, env=narrowed)
        return time.perf_counter() - began

    return seconds([lines[0], *lines]) - seconds(lines[:1])


def web_row(name: str, model: Path, lines: list[str]) -> str:
    expected = run(["translate", "--model", model, "--precision", "fp32"], lines)
    answers: list[dict[str, Any]] = []

    def timed_node(_: int) -> float:
        answers.append(in_node(model, lines))
        return float(answers[-1]["seconds"])

    seconds = take_turns({"node": timed_node, "avx2": lambda _: with_avx2(model, lines)}, ROUNDS)
    same = statistics.mean(a == b for a, b in zip(answers[0]["texts"], expected, strict=True))
    cells = [
        f"{model.stat().st_size / 1e6:.1f}",
        f"{same:.1%}",
        f"{statistics.median(answer['start'] for answer in answers):.0f}",
        f"{len(lines) / statistics.median(seconds['node']):,.0f}",
        f"{statistics.median(ratios(seconds['avx2'], seconds['node'])):.2f}",
    ]
    return f"| {name} | {' | '.join(cells)} |"


def print_web(jobs: list[tuple[Path, Path]], work: Path) -> None:
    size = sum(len(gzip.compress(file.read_bytes())) for file in PACKAGE.iterdir())
    print(f"The package is {size / 1e6:.2f} MB gzipped.\n")
    print("| Model | MB | Same text | First answer, ms | Lines a second | Of one AVX2 thread |")
    print("|---|" + "---:|" * 5)
    for model, sources in jobs:
        narrow = work / "int8.regard"
        run(["quantize", "--model", model, "--output", narrow, "--overwrite"], [])
        for kind, file in (("fp32", model), ("int8", narrow)):
            print(web_row(f"{model.stem}, {kind}", file, read_lines(sources)), flush=True)


def print_windows(flags: list[str], work: Path) -> None:
    def tokens_a_second(*program: str | Path) -> float:
        log = work / "log.jsonl"
        files: list[str | Path] = ["--model", work / "m.regard", "--log", log, "--overwrite"]
        subprocess.run([*program, "train", *flags, *files], capture_output=True, check=True)
        records = map(json.loads, read_lines(log))
        name = "target_tokens_per_second"
        return float(statistics.mean(each[name] for each in records if name in each))

    speeds = take_turns(
        {
            "linux": lambda _: tokens_a_second(data_sets.BUILD / "bin/regard"),
            "wine": lambda _: tokens_a_second("wine", ROOT / "build/windows/bin/regard.exe"),
        },
        ROUNDS,
    )
    low, middle, high = sorted(ratios(speeds["wine"], speeds["linux"]))
    print(f"Under Wine it trains at {middle:.2f} of Linux's speed ({low:.2f} to {high:.2f}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    ports = parser.add_subparsers(dest="port", required=True)
    web = ports.add_parser("web", help="after scripts/web")
    web.add_argument("files", nargs="+", type=Path, metavar="MODEL SOURCES", help="in fp32")
    ports.add_parser("windows", help="after scripts/windows; the rest are flags of train")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as work:
        if arguments.port == "web":
            files = arguments.files
            print_web(list(zip(files[::2], files[1::2], strict=True)), Path(work))
        else:
            print_windows(flags, Path(work))


if __name__ == "__main__":
    main()
