"""Runs the built program as a user would.

REGARD_BUILD names the build folder, and REGARD_EMULATOR a command to run the program under.
"""

import contextlib
import json
import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

BUILD = Path(os.environ.get("REGARD_BUILD", Path(__file__).parents[2] / "build"))
IS_FOR_WINDOWS = (BUILD / "bin" / "regard.exe").exists()
PROGRAM = (BUILD / "bin" / ("regard.exe" if IS_FOR_WINDOWS else "regard")).resolve()
EMULATOR = shlex.split(os.environ.get("REGARD_EMULATOR", ""))
# Only there to turn a hang into a failure. An emulator can take minutes over a second's training.
TIMEOUT = 3600 if EMULATOR and not IS_FOR_WINDOWS else 300
STOP = signal.SIGINT if IS_FOR_WINDOWS else signal.SIGTERM  # Wine passes on only the first

TINY = {"hidden_size": 16, "embedding_size": 8, "batch_size": 16, "threads": 1}


def command(*words, **flags):
    """Spells keywords as flags: a_b=1 is `--a-b 1`, True is `--a-b`, False is `--no-a-b`."""
    line = [*EMULATOR, PROGRAM, *words]
    for name, value in flags.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            line.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            line += [f"--{flag}", *(value if isinstance(value, list) else [value])]
    return [str(word) for word in line]


def run(*words, stdin="", status=0, before=None, **flags):
    """Runs to the end and checks the status. `before` is called in the child before it starts."""
    result = subprocess.run(
        command(*words, **flags),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        preexec_fn=before,
        timeout=TIMEOUT,
    )
    # Decoded by hand, since text mode would turn a stray CR into LF.
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == status, result.stderr
    return result


def refusal(*words, **flags):
    """The one message of a call that must end with status 2 and no results."""
    result = run(*words, status=2, **flags)
    assert result.stdout == ""
    assert len(lines(result.stderr)) == 1, result.stderr
    return result.stderr


@contextlib.contextmanager
def running(*words, **flags):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command(*words, **flags), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def disk_of(size):
    """For `before`: no file may grow beyond this many bytes."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def lines(text):
    """Splits at LF alone, unlike str.splitlines."""
    assert text == "" or text.endswith("\n")
    return text.split("\n")[:-1]


def as_text(rows):
    return "".join((row if isinstance(row, str) else "\t".join(row)) + "\n" for row in rows)


def write(path, rows):
    """Writes lines, or pairs as a table."""
    path = Path(path)
    path.write_bytes(as_text(rows).encode())
    return path


def read_log(path):
    return [json.loads(line) for line in lines(Path(path).read_text())]


def snapshot():
    """Every file of the current folder, hidden ones too."""
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def training(pairs, model="m.regard", **flags):
    """The flags of a tiny run."""
    return {"train": pairs, "model": model, "tokens": "word", "hold_out": 0} | TINY | flags


def train(pairs, model="m.regard", **flags):
    return run("train", **training(pairs, model, **flags))


def decoding(model, **flags):
    return {"model": model, "threads": 1, "precision": "fp32"} | flags


def translate(model, sources, **flags):
    return lines(run("translate", stdin=as_text(sources), **decoding(model, **flags)).stdout)


def search(model, sources, **flags):
    """Each line's hypotheses."""
    answers = translate(model, sources, format="jsonl", **flags)
    return [json.loads(answer)["hypotheses"] for answer in answers]


def score(model, pairs, **flags):
    result = run("score", stdin=as_text(pairs), **decoding(model, **{"input": "-"} | flags))
    return [float(line) if line else None for line in lines(result.stdout)]


def info(model="m.regard"):
    return json.loads(run("info", model=model, format="json").stdout)


def tensors(path):
    """The bytes of a safetensors file's tensors, without its header."""
    data = Path(path).read_bytes()
    return data[8 + int.from_bytes(data[:8], "little") :]
