"""Work is never lost."""

import array
import json
import math
import re
import signal
from pathlib import Path

import pytest
from program import (
    TIMEOUT,
    decoding,
    disk_of,
    info,
    read_log,
    refusal,
    run,
    running,
    snapshot,
    tensors,
    train,
    training,
    wait_until,
    write,
)
from tasks import TRAIN

CHECKPOINT = Path("m.regard.checkpoint")


def assert_same_result(other):
    assert tensors(CHECKPOINT) == tensors(f"{other}.checkpoint")
    assert Path("m.regard").read_bytes() == Path(other).read_bytes()


def weights_in(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for entry in json.loads(data[8:start]).values():
        if entry.get("dtype") == "F32":
            first, end = entry["data_offsets"]
            yield from array.array("f", data[start + first : start + end])


def steps_of(path):
    return info(path)["outcome"]["steps"]


@pytest.mark.parametrize("validated", [False, True], ids=["alone", "validated"])
@pytest.mark.parametrize("optimizer", ["adam", "sgd", "adadelta", "soap"])
def test_40_steps_equal_17_and_23(pairs, valid, optimizer, validated):
    flags = {"optimizer": optimizer, "dropout": 0.3, "warmup_steps": 20}
    if validated:
        flags |= {"valid": valid, "valid_every": 10, "valid_metric": "loss"}
    train(pairs, "whole", max_steps=40, **flags)
    train(pairs, max_steps=17, **flags)
    assert "after step 17" in train(pairs, max_steps=40, resume=True, **flags).stderr
    assert_same_result("whole")


def test_every_kind_of_token_resumes_exactly(pairs, tokens):
    train(pairs, "whole", tokens=tokens, max_steps=6)
    train(pairs, tokens=tokens, max_steps=2)
    train(pairs, tokens=tokens, max_steps=6, resume=True)
    assert_same_result("whole")


@pytest.mark.parametrize("threads", [1, 2])
def test_one_seed_gives_one_model(pairs, threads):
    for name, seed in [("m.regard", 7), ("same", 7), ("other", 8)]:
        train(pairs, name, seed=seed, threads=threads, max_steps=3)
    assert_same_result("same")
    assert tensors("other") != tensors("same")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_stopped_run_resumes_to_the_same_model(pairs, valid, stop):
    flags = {"valid": valid, "valid_metric": "loss", "patience": 0, "log_every": 1}
    flags["schedule"] = "plateau"
    often = "0.001s" if stop == signal.SIGKILL else "1h"
    with running(
        "train", **training(pairs, max_time="1h", save_every=often, log="log", **flags)
    ) as process:
        wait_until(Path("m.regard").exists, process)
        process.send_signal(stop)
        status = process.wait(TIMEOUT)
        said = process.stderr.read().decode()
    saved = steps_of(CHECKPOINT)
    assert steps_of("m.regard") > 0
    if stop != signal.SIGKILL:
        assert status == 1 and "--resume" in said
        assert saved == read_log("log")[-1]["step"]

    last = saved + 25
    train(pairs, max_steps=last, resume=True, log="log", **flags)
    train(pairs, "whole", max_steps=last, **flags)
    assert_same_result("whole")
    assert [line["step"] for line in read_log("log")] == list(range(1, last + 1))
    assert not list(Path().glob(".*")), "a lock or a partial file was left"


def test_a_second_run_cannot_write_the_same_model(pairs):
    with running("train", **training(pairs, max_time="1h", log="log")) as process:
        wait_until(Path("log").exists, process)
        assert "another run" in refusal("train", **training(pairs, overwrite=True))


def test_a_full_disk_leaves_the_model_and_checkpoint_as_they_were(pairs):
    train(pairs, max_steps=5)
    before = snapshot()
    result = train(pairs, max_steps=10, resume=True, before=disk_of(4096), status=1)
    assert "cannot write m.regard" in result.stderr
    assert snapshot() == before
    train(pairs, max_steps=10, resume=True)
    assert steps_of("m.regard") == 10


def test_a_full_disk_leaves_earlier_translations(model):
    write("out.txt", ["earlier"])
    flags = decoding(model, output="out.txt", before=disk_of(100))
    result = run("translate", stdin="one two\n" * 50, status=1, **flags)
    assert "cannot write out.txt" in result.stderr
    assert snapshot() == {"out.txt": b"earlier\n"}


def test_a_killed_translation_leaves_the_earlier_output(model):
    write("out.txt", ["earlier"])
    with running("translate", **decoding(model, output="out.txt")) as process:
        process.stdin.write(b"one\n")
        process.stdin.flush()
        wait_until(lambda: b"eins\n" in snapshot().values(), process)
    assert Path("out.txt").read_text() == "earlier\n"


@pytest.mark.parametrize("flags", [{}, {"schedule": "constant"}], ids=str)
def test_max_time_says_how_to_repeat_the_run(pairs, flags):
    flags = flags | {"max_time": "0.3s", "epochs": 5000}
    said = train(pairs, log="log", **flags).stderr
    plan = re.search(r"adding --step-plan (.*) repeats this run", said)[1]
    assert int(plan.split(":")[-1]) == read_log("log")[-1]["step"]
    train(pairs, "again", step_plan=plan, **flags)
    assert_same_result("again")
    assert "already finished" in train(pairs, resume=True, **flags).stderr


def test_a_run_that_the_clock_cuts_short_still_warms_up_and_cools_down(pairs):
    flags = {"schedule": "linear", "warmup_steps": 100, "learning_rate": 0.01, "epochs": 50}
    train(pairs, step_plan="2:40", log="log", log_every=20, **flags)
    assert [line["learning_rate"] for line in read_log("log")] == pytest.approx([0.01, 0.0005])


def test_a_time_that_preparation_uses_up_gets_a_warning(pairs):
    assert "took most of --max-time" in train(pairs, max_time="0.000001s").stderr
    assert "took most" not in train(pairs, "other", max_time="1h", max_steps=1).stderr


def test_divergence_never_reaches_the_saved_weights(pairs):
    wild = {"optimizer": "sgd", "learning_rate": 1e30, "clip": 0, "save_every": "0.000001s"}
    said = train(pairs, max_steps=50, status=1, **wild).stderr
    assert "diverged" in said and "--learning-rate" in said
    for path in Path().iterdir():
        assert all(math.isfinite(value) for value in weights_in(path))


def test_a_model_is_not_overwritten_unasked(pairs):
    train(pairs, max_steps=2, log="log")
    before = snapshot()
    assert "--overwrite" in refusal("train", **training(pairs, max_steps=3, log="log"))
    assert snapshot() == before
    train(pairs, max_steps=1, log="log", overwrite=True)
    assert steps_of("m.regard") == steps_of(CHECKPOINT) == 1
    assert [line["step"] for line in read_log("log")] == [1]


def test_resume_starts_afresh_and_leaves_a_finished_run_alone(pairs):
    train(pairs, max_steps=3, resume=True, log="log")
    before = snapshot()
    assert "already finished" in train(pairs, max_steps=3, resume=True, log="log").stderr
    assert snapshot() == before


def test_resume_does_not_replace_a_model_that_has_no_checkpoint(pairs):
    train(pairs, max_steps=2)
    CHECKPOINT.unlink()
    before = snapshot()
    assert "checkpoint is gone" in train(pairs, resume=True).stderr
    assert snapshot() == before


def test_resume_brings_back_a_deleted_model(pairs):
    train(pairs, max_steps=2)
    before = snapshot()
    Path("m.regard").unlink()
    train(pairs, max_steps=2, resume=True)
    assert snapshot() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hidden_size": 32}, "--hidden-size"),
        ({"seed": 2}, "--seed"),
        ({"tokens": "char"}, "tokens"),
        ({"vocabulary_size": 4}, "--vocabulary-size"),
        ({"train": "other.tsv"}, "other training"),
        ({"valid": "other.tsv"}, "validation pairs"),
    ],
    ids=str,
)
def test_resume_refuses_another_command(pairs, change, cause):
    write("other.tsv", TRAIN[1:])
    train(pairs, max_steps=2)
    before = snapshot()
    assert cause in refusal("train", **training(pairs, resume=True) | change)
    assert snapshot() == before


def test_a_cut_checkpoint_is_refused(pairs):
    train(pairs, max_steps=2)
    CHECKPOINT.write_bytes(CHECKPOINT.read_bytes()[:-1])
    assert str(CHECKPOINT) in refusal("train", **training(pairs, resume=True))


def test_keep_checkpoints_keeps_the_latest(pairs):
    train(pairs, max_steps=11, save_every="0.000001s", keep_checkpoints=3)
    kept = {path.name: steps_of(path) for path in Path().glob("*.checkpoint-*")}
    assert kept == {f"{CHECKPOINT}-{step}": step for step in [9, 10, 11]}


def test_a_run_that_fails_at_a_numbered_checkpoint_makes_it_when_resumed(pairs):
    flags = {"max_steps": 3, "save_every": "0.000001s", "keep_checkpoints": 2}
    obstacle = Path(f"{CHECKPOINT}-3")
    obstacle.mkdir()
    train(pairs, status=2, **flags)
    obstacle.rmdir()
    write(f".{CHECKPOINT}-1.partial", ["what a kill leaves"])
    train(pairs, resume=True, **flags)
    assert set(snapshot()) == {"m.regard", str(CHECKPOINT), f"{CHECKPOINT}-2", f"{CHECKPOINT}-3"}
