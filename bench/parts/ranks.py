"""Two ranks against one, and what more machines would give by the same figures."""

import json
import shutil
import sys
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median

from common import report
from common.processes import Command, execute
from common.rounds import ratios, take_turns
from common.workbench import REFERENCE, Workbench

PAIRS = 64  # for each rank
MACHINES = (2, 4, 8, 16, 32, 64)
LATENCY = 50e-6  # seconds for one message
BUCKET = 2**18  # weights


@dataclass(frozen=True)
class Pace:
    tokens_per_second: float
    seconds_per_step: float

    def __str__(self) -> str:
        return f"{self.tokens_per_second:,.0f} target tokens a second"


def predicted_speedup(
    machines: int, compute: float, weights: int, width: int, bits: float
) -> float:
    """Each sends 2 (N - 1) / N of the gradient, and waits 2 log2 N times for each bucket."""
    sending = 2 * (machines - 1) / machines * weights * width * 8 / bits
    waiting = 2 * (machines.bit_length() - 1) * weights / BUCKET * LATENCY
    return machines * compute / (compute + sending + waiting)


def measure(bench: Workbench) -> str:
    if not shutil.which("mpirun"):
        sys.exit("this part needs Open MPI; install it and build again")
    warmup, steps, rounds = bench.warmup or 5, bench.steps or 20, bench.rounds or 3
    log, model = bench.scratch / "ranks.jsonl", bench.scratch / "ranks.regard"

    def train(ranks: int, link: str, more: str, seed: int) -> Pace:
        launch = f"mpirun --allow-run-as-root --mca pml ob1 --mca btl self,{link} -n {ranks}"
        flags = (
            f"{REFERENCE} --batch-size {ranks * PAIRS} --threads 1 --seed {seed} --overwrite "
            f"--max-steps {warmup + steps} --log-every {warmup} {more}"
        )
        files: Command = ["--train", *bench.training_text, "--model", model, "--log", log]
        loopback = ["--mca", "btl_tcp_if_include", "lo"]
        execute([*launch.split(), *loopback, bench.regard, "train", *files, *flags.split()], 1)
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        seconds = lines[-1]["seconds"] - lines[0]["seconds"]
        tokens = sum(
            b["target_tokens_per_second"] * (b["seconds"] - a["seconds"])
            for a, b in pairwise(lines)
        )
        return Pace(tokens / seconds, seconds / steps)

    runs = take_turns(
        {
            "One rank": partial(train, 1, "tcp", ""),
            "Two, through shared memory": partial(train, 2, "vader", ""),
            "Two, over TCP on loopback": partial(train, 2, "tcp", ""),
            "The same with `--bf16-gradients`": partial(train, 2, "tcp", "--bf16-gradients"),
        },
        rounds,
    )
    speeds = {name: [pace.tokens_per_second for pace in paces] for name, paces in runs.items()}
    measured = [
        {
            "A thread and 64 pairs for each rank": name,
            "Target tokens a second": report.median_and_range(these, ",.0f"),
            "Against one rank": report.median_and_range(ratios(these, speeds["One rank"]), ".2f"),
        }
        for name, these in speeds.items()
    ]
    compute = median(pace.seconds_per_step for pace in runs["One rank"])
    info = execute([bench.regard, "info", "--model", model, "--format", "json"], 1).output
    weights = json.loads(info)["weights"]
    predicted = [
        {
            "Predicted speed against one machine": f"{gigabits} Gbit/s, {name}",
            **{
                str(n): f"{predicted_speedup(n, compute, weights, width, gigabits * 1e9):.1f}"
                for n in MACHINES
            },
        }
        for gigabits in (1, 10, 100)
        for name, width in (("fp32", 4), ("bf16", 2))
    ]
    return report.section(
        report.paragraph(bench.conditions(rounds, f"{steps} updates after {warmup} of warm-up")),
        report.table(measured),
        report.paragraph(
            "**The next table is a prediction, not a measurement.**",
            f"It takes one rank's {1000 * compute:.0f} ms for an update,",
            f"a gradient of {4 * weights / 1e6:.0f} MB in fp32,",
            f"and {1e6 * LATENCY:.0f} microseconds for a message.",
        ),
        report.table(predicted),
    )
