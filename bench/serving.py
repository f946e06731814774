"""Measures `regard serve` on loopback with wrk: against translating a file, and under overload.

Usage: scripts/python bench/serving.py --model MODEL --input TEXT [--int8]
"""

import argparse
import gzip
import http.client
import json
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from common import report
from common.processes import Command, execute, failure, usable_cores
from common.rounds import ratios, take_turns
from common.workbench import ROOT, processor_name

CLIENTS = 32
IDLE_CONNECTIONS = 100
QUEUE = 128  # the server's default
OVERLOAD_CLIENTS = 10 * CLIENTS


@dataclass(frozen=True)
class Load:
    """What wrk saw. Waits are in milliseconds, and the tail is the 99th percentile."""

    seconds: float
    answered: int
    refused: int
    faults: int
    median: float
    tail: float

    @property
    def rate(self) -> float:
        return self.answered / self.seconds


@dataclass(frozen=True)
class Server:
    port: int

    def connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def ask(self, sentence: str) -> str:
        with self.connect() as connection:
            connection.request("POST", "/translate", json.dumps({"q": sentence}))
            return connection.getresponse().read().decode()

    def metric(self, name: str) -> float:
        with self.connect() as connection:
            connection.request("GET", "/metrics")
            rows = connection.getresponse().read().decode().splitlines()
        return float(dict(row.rsplit(" ", 1) for row in rows)[f"regard_{name}"])

    def load(self, requests: Path, clients: int, seconds: int, pause_ms: int = 0) -> Load:
        command: Command = [
            *f"wrk --threads 1 --connections {clients} --duration {seconds} --timeout 60".split(),
            f"--script={ROOT / 'bench/serving.lua'}",
            f"http://127.0.0.1:{self.port}/translate",
            requests,
            str(pause_ms),
        ]
        load = Load(**json.loads(execute(command, 1).output.splitlines()[-1]))
        if load.faults or not load.answered:
            raise failure(command, f"Some answers were wrong or missing: {load}")
        return load

    def refusal_waits(self, sentence: str, seconds: float) -> list[float]:
        """In milliseconds. wrk cannot tell the waits for refusals from those for answers."""
        waits, end = [], time.perf_counter() + seconds
        with self.connect() as connection:
            while (start := time.perf_counter()) < end:
                connection.request("POST", "/translate", json.dumps({"q": sentence}).encode())
                response = connection.getresponse()
                response.read()
                if response.status == 429:
                    waits.append(1000 * (time.perf_counter() - start))
                time.sleep(0.01)
        return waits


@contextmanager
def serving(regard: Path, flags: Command) -> Iterator[Server]:
    """With idle connections beside whatever is measured."""
    command: Command = [regard, "serve", *flags, "--port", "0", "--idle-timeout", "0"]
    pipe = subprocess.PIPE
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command, stdout=pipe, stderr=pipe))
        stack.callback(process.terminate)
        assert process.stdout and process.stderr
        address = process.stdout.readline()
        if not address:
            raise failure(command, process.stderr.read().decode())
        port = int(address.rsplit(b":", 1)[1])
        for _ in range(IDLE_CONNECTIONS):
            stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        yield Server(port)


@dataclass(frozen=True)
class Trial:
    regard: Path
    flags: Command
    sentences: list[str]
    scratch: Path
    seconds: int

    @property
    def requests(self) -> Path:
        return self.scratch / "requests.tsv"

    def translate_file(self, sentences: list[str]) -> tuple[list[str], float]:
        text = self.scratch / "text"
        text.write_text("".join(f"{sentence}\n" for sentence in sentences))
        done = execute([self.regard, "translate", *self.flags, "--input", text], usable_cores())
        return done.output.split("\n")[:-1], done.seconds

    def file_rate(self, copies: int) -> float:
        """Without the time that the program takes to start, which the server has spent already."""
        seconds = self.translate_file(self.sentences * copies)[1] - self.translate_file([])[1]
        return round(copies * len(self.sentences) / seconds, 1)

    def prepare(self, server: Server) -> float:
        """Checks each answer against the file's, and keeps them for wrk. Gives the file's time."""
        expected, seconds = self.translate_file(self.sentences)
        with ThreadPoolExecutor(CLIENTS) as clients:
            answers = list(clients.map(server.ask, self.sentences))
        if [json.loads(answer)["translatedText"] for answer in answers] != expected:
            raise SystemExit("The server's text differs from the file's.")
        pairs = zip(self.sentences, answers, strict=True)
        self.requests.write_text("".join(f"{json.dumps({'q': q})}\t{a}\n" for q, a in pairs))
        return seconds

    def throughput(self, server: Server, rounds: int) -> list[report.Row]:
        copies = max(1, round(self.seconds / self.prepare(server)))
        loads: list[Load] = []

        def serve(_round: int) -> float:
            loads.append(server.load(self.requests, CLIENTS, self.seconds))
            return round(loads[-1].rate, 1)

        rates = take_turns({"file": lambda _: self.file_rate(copies), "server": serve}, rounds)
        lone = server.load(self.requests, 1, 1)
        shares = ratios(rates["server"], rates["file"])
        return rows(
            {
                "The file, sentences a second": report.median_and_range(rates["file"], ",.0f"),
                f"{CLIENTS} clients": report.median_and_range(rates["server"], ",.0f"),
                "Their share of the file's speed": report.median_and_range(shares, ".0%"),
                "Their wait: median, 99th percentile": waits(
                    median(load.median for load in loads), median(load.tail for load in loads)
                ),
                "A lone client's wait": waits(lone.median, lone.tail),
            }
        )

    def overload(self, server: Server) -> list[report.Row]:
        before = server.load(self.requests, CLIENTS, self.seconds)
        usual_peak = server.metric("peak_memory_bytes")
        seconds = 2 * self.seconds
        # The clients that find no place in the queue offer ten times what it can serve, and a
        # little more to make up for their waits.
        pause_ms = int(1000 * (OVERLOAD_CLIENTS - QUEUE) / (11 * before.rate))
        with ThreadPoolExecutor(1) as prober:
            probed = prober.submit(server.refusal_waits, self.sentences[0], seconds)
            flood = server.load(self.requests, OVERLOAD_CLIENTS, seconds, pause_ms)
        after = server.load(self.requests, CLIENTS, self.seconds)
        refusals = probed.result()
        if len(refusals) < 2 or after.refused:
            raise SystemExit(f"It refused nothing in the overload, or something after it: {after}")
        if server.metric("connections") <= IDLE_CONNECTIONS:
            raise SystemExit("Some of the idle connections were closed.")
        offered = (flood.answered + flood.refused) / flood.seconds
        peaks = map(report.megabytes, [usual_peak, server.metric("peak_memory_bytes")])
        return rows(
            {
                f"Overload by {OVERLOAD_CLIENTS} clients, requests a second": (
                    f"{offered:,.0f}, or {offered / before.rate:.0f} times what it can serve"
                ),
                "Of those, answered": f"{flood.rate:,.0f}",
                "The wait for a 429": waits(median(refusals), quantiles(refusals, n=100)[98]),
                "Peak memory before, and after": ", ".join(peaks),
                f"{CLIENTS} clients just before, and just after": (
                    f"{before.rate:,.0f}, {after.rate:,.0f}"
                ),
            }
        )


def waits(usual: float, tail: float) -> str:
    return f"{usual:.1f} ms, {tail:.1f} ms"


def rows(figures: dict[str, str]) -> list[report.Row]:
    return [{"Measure": name, "Figure": figure} for name, figure in figures.items()]


def read_sentences(path: Path) -> list[str]:
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
    return text.removesuffix("\n").split("\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--input", type=Path, required=True, help="a sentence a line")
    parser.add_argument("--int8", action="store_true", help="quantize the model first")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=4, help="of each run")
    arguments = parser.parse_args()
    if not shutil.which("wrk"):
        raise SystemExit("This needs wrk; install the package of that name.")

    regard, model = arguments.build / "bin/regard", arguments.model
    sentences = read_sentences(arguments.input)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.int8:
            model = Path(folder) / "int8.regard"
            execute([regard, "quantize", "--model", arguments.model, "--output", model], 1)
        trial = Trial(regard, ["--model", model], sentences, Path(folder), arguments.seconds)
        with serving(regard, trial.flags) as server:
            table = trial.throughput(server, arguments.rounds) + trial.overload(server)
    conditions = report.paragraph(
        f"{processor_name()}, {report.counted(usable_cores(), 'core')}, which wrk shares.",
        f"Medians (and ranges) of {report.counted(arguments.rounds, 'interleaved round')}",
        f"of about {arguments.seconds} s, beside {IDLE_CONNECTIONS} idle connections.",
        f"All {len(sentences):,} answers equal the file's.",
    )
    print(report.section(conditions, report.table(table)))


if __name__ == "__main__":
    main()
