#!/usr/bin/env python3
"""Times the refusal of input past each limit, and how each command grows with its input.

Prints Markdown, and fails if a refusal takes a second, or a command grows faster than its job.
Times are the processor's, so that a busy machine changes them little.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import growth_jobs, report
from common.processes import failure

# The inputs are those that the tests check the refusals with.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/support"))
import past_limits  # noqa: E402

FACTOR = 10
# Sorting adds a logarithm, and larger tables miss the cache. Quadratic growth would be 100.
MOST_GROWTH = 2 * FACTOR
MOST_STREAMED_GROWTH = 1.5


@dataclass(frozen=True)
class Cost:
    status: int
    seconds: float
    memory_bytes: int  # Linux starts this count at the parent's peak, so the parent stays small


def cost_of(process: "subprocess.Popen[bytes]") -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(process.returncode, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit)


def run(program: Path, command: str) -> Cost:
    words = [str(program), *command.split(), "--threads", "1"]
    with Path("messages").open("wb") as messages:
        cost = cost_of(subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=messages))
    if cost.status != 0:
        raise failure(words, Path("messages").read_text())
    return cost


def write_input(number: int, size: int) -> str:
    return growth_jobs.JOBS[number].make(size)


def run_job(program: Path, number: int, size: int) -> Cost:
    """Another process writes the input, since that can take more memory than the job does."""
    with ProcessPoolExecutor(1) as writer:
        command = writer.submit(write_input, number, size).result()
    return run(program, command)


def measure_growth(program: Path, faults: list[str]) -> str:
    for command in growth_jobs.models():
        run(program, command)
    rows = []
    for number, job in enumerate(growth_jobs.JOBS):
        usual, large = (run_job(program, number, size) for size in (job.usual, FACTOR * job.usual))
        time, memory = large.seconds / usual.seconds, large.memory_bytes / usual.memory_bytes
        if time > MOST_GROWTH or memory > (MOST_STREAMED_GROWTH if job.streams else FACTOR):
            faults.append(f"{job.name} grows too fast")
        rows.append(
            {
                "Job": job.name,
                "Usual size": f"{job.usual:,}",
                "Seconds": f"{usual.seconds:.2f}",
                "At ten times": f"{time:.1f} x",
                "Memory": report.megabytes(usual.memory_bytes),
                "Memory at ten times": f"{memory:.1f} x",
            }
        )
    return report.table(rows)


def measure_refusals(program: Path, faults: list[str]) -> str:
    past_limits.prepare(program)
    seconds = {}
    for case in past_limits.CASES:
        cost = cost_of(past_limits.start(program, case, case.make()))
        seconds[case.name] = cost.seconds
        if cost.status != 2 or cost.seconds >= 1:
            faults.append(f"{case.name}: status {cost.status} after {cost.seconds:.2f} s")
    slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:3]
    listed = "; ".join(f"{name}, {seconds[name]:.2f} s" for name in slowest)
    return report.paragraph(
        f"Of {len(seconds)} refusals under a cap of 1 GB, the slowest: {listed}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--only", choices=["growth", "refusals"])
    options = parser.parse_args()
    program = (options.build / "bin/regard").resolve()
    faults: list[str] = []
    # Growth comes first, since writing the others' input would raise this process's peak of memory.
    for name, measure in (("growth", measure_growth), ("refusals", measure_refusals)):
        if options.only in (None, name):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                print(measure(program, faults), end="\n\n", flush=True)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
