"""Kills, full disks, read-only folders, closed pipes and rival runs, for every command that writes.

REGARD_KILLS=200 kills training that often, and runs of several stages as often again.
REGARD_SEED picks other moments.
"""

import contextlib
import ctypes
import functools
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from numpy import ones
from pictures import draw_pictures, needs_pictures, write_safetensors
from program import (
    TIMEOUT,
    command,
    disk_of,
    info,
    lines,
    read_log,
    refusal,
    run,
    running,
    tensors,
    train,
    training,
    wait_until,
    write,
)
from tasks import TRAIN, UNSEEN, sources, targets
from web import needs_package

KILLS = int(os.environ.get("REGARD_KILLS", 10))
SEED = int(os.environ.get("REGARD_SEED", 1))

PAIRS = {"model": "in/m.regard", "input": "in/pairs.tsv", "output": "out/result"}
# Each writes out/result, and nothing outside out/.
WRITERS = {
    "train": training("in/pairs.tsv", "out/result", max_steps=2, overwrite=True),
    "clean": {"input": "in/pairs.tsv", "output": "out/result", "rejected": "/dev/null"},
    "cross-validate": training("in/pairs.tsv", None, max_steps=2, folds=2, output="out/result"),
    "distill": training("in/pairs.tsv", "in/m.regard", max_steps=2, hold_out=None)
    | {"valid": "in/pairs.tsv", "output": "out/result", "overwrite": True},
    "translate": PAIRS | {"input": "in/sources.txt"},
    "score": PAIRS,
    "align": PAIRS,
    "dictionary": PAIRS,
    "report": PAIRS,
    "caption": {"model": "in/captioner.regard", "input": "in/captions.tsv", "output": "out/result"}
    | {"image_features": "in/grids.safetensors"},
    "export": {"model": "in/m.regard", "output": "out/result"},
    "quantize": {"model": "in/m.regard", "output": "out/result", "overwrite": True},
    "average": {"model": "in/m.regard", "output": "out/result", "overwrite": True},
    "features": {"image": "in/pictures", "output": "out", "pixels": True, "threads": 1},
}
READERS = {
    "evaluate": {"input": "in/sources.txt", "reference": "in/sources.txt"},
    "info": {"model": "in/m.regard"},
}
STREAMING = ["translate", "score", "align"]
PRINTING = [*STREAMING, "dictionary", "report", "caption", *READERS]
NEEDS = {"features": needs_pictures, "export": needs_package}
each_writer = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=NEEDS.get(name, ())) for name in WRITERS]
)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copy(model, folder / "m.regard")
    write(folder / "pairs.tsv", UNSEEN)
    write(folder / "sources.txt", sources(UNSEEN))
    captions = draw_pictures(folder / "pictures", 4, 1)
    grids = {name: ones((2, 2, 3), "float32") for name, _ in captions}
    train(
        write(folder / "captions.tsv", captions),
        folder / "captioner.regard",
        image_features=write_safetensors(folder / "grids.safetensors", grids),
        max_steps=1,
    )
    return folder


@pytest.fixture(autouse=True)
def folders(in_empty_folder, inputs):
    Path("in").symlink_to(inputs)
    Path("out").mkdir()


def outputs(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def earlier_result(name):
    return write("out/1-0.png.npy" if name == "features" else "out/result", ["a night's work"])


def last_line(result):
    return lines(result.stderr)[-1]


def test_every_command_is_here():
    listed = run("--help").stdout.split("Commands:")[1].split("Flags:")[0]
    names = {line.split()[0] for line in lines(listed) if line[2:3].isalpha()}
    assert names - {"serve"} == WRITERS.keys() | READERS.keys()


@each_writer
def test_a_full_disk_leaves_the_earlier_result(name):
    result = earlier_result(name)
    before = outputs()
    said = last_line(run(name, status=1, before=disk_of(20), **WRITERS[name]))
    assert f"cannot write {result}" in said
    assert outputs() == before
    run(name, **WRITERS[name])
    assert result.read_bytes() != before[result.name]


def heed_permissions():
    """For `before`. Root passes over a file's mode only by its capabilities, so this drops them."""
    set_secure_bits, root_is_no_one_special = 28, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(set_secure_bits, root_is_no_one_special) != 0:
        raise PermissionError


@each_writer
@pytest.mark.parametrize("protected", ["folder", "file"])
def test_what_is_read_only_is_refused(name, protected):
    result = earlier_result(name)
    (result if protected == "file" else result.parent).chmod(0o555)
    before = outputs()
    said = refusal(name, before=heed_permissions, **WRITERS[name])
    assert str(result) in said and "read-only" in said
    assert outputs() == before


@each_writer
def test_a_second_writer_is_refused_and_spares_the_first(name):
    result = earlier_result(name)
    with running("translate", **WRITERS["translate"] | {"input": "-", "output": result}) as first:
        wait_until(lambda: len(outputs()) > 1, first)
        assert "another run" in refusal(name, **WRITERS[name])
        first.communicate(b"one\n", TIMEOUT)
    assert first.returncode == 0 and outputs() == {result.name: b"eins\n"}


@each_writer
def test_nothing_writes_over_a_model_in_training(name):
    result = earlier_result(name)
    endless = {"model": result, "max_steps": 10**9, "log": "log"}
    with running("train", **WRITERS["train"] | endless) as first:
        wait_until(Path("log").exists, first)
        assert "another run" in refusal(name, **WRITERS[name])


def run_into(stream, descriptor, name, **flags):
    streams = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE) | {stream: descriptor}
    result = subprocess.run(command(name, **flags), timeout=TIMEOUT, **streams)
    os.close(descriptor)
    return result


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return writing


def printing(name):
    return READERS.get(name) or WRITERS[name] | {"output": "-"}


@pytest.mark.parametrize("name", PRINTING)
def test_a_closed_pipe_ends_a_command_as_it_ends_any_filter(name):
    result = run_into("stdout", closed_pipe(), name, **printing(name))
    assert result.returncode == -signal.SIGPIPE and b"regard:" not in result.stderr


@pytest.mark.parametrize("name", PRINTING)
def test_a_full_disk_behind_standard_output_is_a_failure(name):
    result = run_into("stdout", os.open("/dev/full", os.O_WRONLY), name, **printing(name))
    assert result.returncode == 1 and b"the disk is full" in result.stderr


@each_writer
def test_the_work_is_done_though_no_one_reads_the_messages(name):
    result = earlier_result(name)
    run(name, **WRITERS[name])
    expected = result.read_bytes()
    earlier_result(name)
    assert run_into("stderr", closed_pipe(), name, **WRITERS[name]).returncode == 0
    assert result.read_bytes() == expected


@pytest.mark.parametrize("lost", [closed_pipe, lambda: os.open("/dev/full", os.O_WRONLY)])
def test_training_saves_when_its_log_cannot_be_written(lost):
    flags = WRITERS["train"] | {"max_steps": 9, "log_every": 4}
    result = run_into("stdout", lost(), "train", log="/dev/stdout", **flags)
    assert result.returncode == 1 and b"cannot write /dev/stdout" in result.stderr
    assert info("out/result")["outcome"]["steps"] == 4
    run("train", resume=True, **flags)
    run("train", **flags | {"model": "whole"})
    assert Path("out/result").read_bytes() == Path("whole").read_bytes()


@pytest.mark.parametrize("path", ["-", "pipe"])
def test_a_model_cannot_be_trained_into_a_pipe(path):
    os.mkfifo("pipe")
    assert "checkpoint" in refusal("train", **WRITERS["train"] | {"model": path})


def opens_for_writing(pipe, descriptors):
    """A named pipe does so only once it has a reader."""
    with contextlib.suppress(OSError):
        descriptors.append(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
    return bool(descriptors)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=str)
@pytest.mark.parametrize("name", [*STREAMING, "dictionary", "train"])
def test_a_command_that_is_stopped_while_it_reads_leaves_no_trace(name, stop):
    earlier_result(name)
    before = outputs()
    os.mkfifo("pipe")
    call = command(name, **WRITERS[name] | {"train" if name == "train" else "input": "pipe"})
    # The tests may have been started with the signal ignored, as by nohup.
    heeded = functools.partial(signal.signal, stop, signal.SIG_DFL)
    with subprocess.Popen(call, preexec_fn=heeded, stderr=subprocess.PIPE) as process:
        writers = []
        wait_until(lambda: opens_for_writing("pipe", writers), process)
        during = outputs()
        process.send_signal(stop)
        assert process.wait(TIMEOUT) == -stop
    os.close(*writers)
    assert during != before
    assert outputs() == before


def was_killed(condition, delay, name, **flags):
    """Kills the command `delay` seconds after `condition` holds, unless it has ended well."""
    with running(name, **flags) as process:
        deadline = time.monotonic() + TIMEOUT
        while process.poll() is None and not condition():
            assert time.monotonic() < deadline
            time.sleep(0.001)
        time.sleep(delay)
        process.kill()
        said = process.communicate(timeout=TIMEOUT)[1]
    assert process.returncode in (0, -signal.SIGKILL), said
    return process.returncode != 0


def has_changed(folder):
    """A condition: a file has since been made or removed there."""
    os.utime(folder, (0, 0))
    return lambda: Path(folder).stat().st_mtime > 0


@each_writer
def test_a_kill_leaves_the_earlier_result_or_the_whole_new_one(name):
    result = earlier_result(name)
    earlier = result.read_bytes()
    run(name, **WRITERS[name])
    whole = outputs()
    draw = random.Random(SEED)
    for _ in range(max(3, KILLS // 10)):
        earlier_result(name)
        was_killed(has_changed("out"), draw.expovariate(300), name, **WRITERS[name])
        assert result.read_bytes() in (earlier, whole[result.name])
    run(name, **WRITERS[name])
    assert outputs().keys() == whole.keys()


VALIDATED = {"valid": "in/pairs.tsv", "valid_every": 7, "patience": 0}
# In the second, validations often stall, so the best model is older than the checkpoint.
RUNS = {
    "plain": {"schedule": "linear", "warmup_steps": 10},
    "validated": VALIDATED | {"valid_metric": "loss", "schedule": "plateau", "learning_rate": 0.3},
    "numbered": VALIDATED
    | {"valid_metric": "chrf", "keep_checkpoints": 3, "optimizer": "adadelta"},
    "noisy": {"tokens": "subword", "subword_dropout": 0.1, "copy": True, "hide_copies": 0.1}
    | {"hold_out": 20, "save_split": "out/split.tsv", "valid_every": 25, "state_dropout": 0.1},
    "cached": {"corpus_cache": "cache", "batch_tokens": 40, "batch_size": None, "accumulate": 2},
    "members": VALIDATED | {"members": 3, "tokens": "char", "architecture": "transducer"},
    "tuned": VALIDATED
    | {"tokens": "subword", "stand_ins": True, "optimizer": "soap", "tune_search": True}
    | {"guide_attention": True, "remember": True},
}


def saved_step(path):
    """`info` reads every byte, and refuses a file whose checksum is wrong."""
    return info(path)["outcome"]["steps"] if Path(path).exists() else 0


def lines_logged():
    return Path("out/log").read_bytes().count(b"\n") if Path("out/log").exists() else 0


def result_of_training():
    """All that was written, less the times that the log and the checkpoints hold."""
    files = outputs()
    files |= {name: tensors(f"out/{name}") for name in files if ".checkpoint" in name}
    kept = ("step", "epoch", "loss", "learning_rate", "valid_loss")
    return files | {"log": [[line.get(key) for key in kept] for line in read_log("out/log")]}


@pytest.mark.parametrize("kind", RUNS)
def test_training_that_is_killed_at_any_moment_ends_as_the_unbroken_run(kind):
    flags = training(write("pairs.tsv", TRAIN[:100]), "out/m", max_steps=40, dropout=0.3)
    flags |= {"save_every": "0.000001s", "log": "out/log", "log_every": 1} | RUNS[kind]
    run("train", **flags)
    unbroken = result_of_training()
    draw = random.Random(f"{SEED} {kind}")

    def killed():
        """While it starts, or within a few updates and saves of a line of its log."""
        if draw.random() < 0.2:
            return was_killed(
                has_changed("out"), draw.uniform(0, 0.02), "train", resume=True, **flags
            )
        line = min(lines_logged() + draw.randint(1, 25), flags["max_steps"])
        delay = draw.uniform(0, 0.005)
        return was_killed(lambda: lines_logged() >= line, delay, "train", resume=True, **flags)

    kills = inside_saves = runs = 0
    while kills < KILLS / len(RUNS):
        shutil.rmtree("out")
        shutil.rmtree("cache", ignore_errors=True)
        Path("out").mkdir()
        steps = [0, 0]
        while kills < KILLS / len(RUNS) and steps[1] < flags["max_steps"] and killed():
            kills += 1
            inside_saves += any(Path("out").glob(".*.partial"))
            before, steps = steps, [saved_step("out/m"), saved_step("out/m.checkpoint")]
            assert steps[0] >= before[0] and steps[1] >= before[1], "saved work was lost"
        if runs % 2 == 0:
            shutil.rmtree("cache", ignore_errors=True)
        run("train", resume=True, **flags)
        assert result_of_training() == unbroken
        runs += 1
    print(f"{kills} kills in {runs} runs; {inside_saves} left a file half written")


# Each also has plain text, which a model of an earlier stage translates.
STAGED = {
    "train": training("pairs.tsv", "out/m"),
    "distill": training("pairs.tsv", "in/m.regard", hold_out=None)
    | {"valid": "in/pairs.tsv", "output": "out/m"},
}


@pytest.mark.parametrize("name", STAGED)
def test_a_run_that_is_killed_in_any_of_its_stages_ends_as_the_unbroken_one(name):
    write("pairs.tsv", TRAIN[:100])
    plain = write("plain.txt", (targets if name == "train" else sources)(TRAIN[100:]))
    flags = STAGED[name] | {"monolingual": plain, "max_steps": 40, "save_every": "0.000001s"}
    began = time.monotonic()
    run(name, **flags)
    seconds, unbroken = time.monotonic() - began, outputs()
    draw = random.Random(f"{SEED} {name}")
    left_behind = Counter()
    while left_behind.total() < KILLS / 2:
        shutil.rmtree("out")
        Path("out").mkdir()
        for _ in range(4):
            delay = draw.uniform(0, seconds / 2)
            if not was_killed(lambda: True, delay, name, resume=True, **flags):
                break
            left_behind[" ".join(sorted(map(str, Path("out").rglob("[!.]*"))))] += 1
        run(name, resume=True, **flags)
        assert sorted(outputs()) == sorted(unbroken)
        assert outputs()["m"] == unbroken["m"]
    print(left_behind)


def test_a_run_that_diverges_keeps_its_last_good_model():
    # The rate rises until it is far too high.
    flags = WRITERS["train"] | {"optimizer": "sgd", "learning_rate": 1e24, "clip": 0}
    flags |= {"warmup_steps": 10**9, "max_steps": 10**6, "save_every": "0.000001s"}
    assert "diverged" in last_line(run("train", status=1, **flags))
    saved = outputs()
    assert saved_step("out/result") > 0
    assert "diverged" in last_line(run("train", status=1, resume=True, **flags))
    assert outputs() == saved
    assert len(lines(run("translate", model="out/result", stdin="one\ntwo\n").stdout)) == 2
