"""No command loses work, or takes another run's files for its own."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from program import (
    decoding,
    info,
    refusal,
    run,
    running,
    snapshot,
    train,
    training,
    wait_until,
    write,
)
from tasks import QUICK, TRAIN

MODEL, CHECKPOINT = Path("m.regard"), Path("m.regard.checkpoint")
ENDLESS = {"max_steps": 10**9, "log": "log", "log_every": 1, "patience": 0, "save_every": "1h"}


def has_begun():
    return Path("log").exists() and Path("log").stat().st_size > 0


@pytest.mark.parametrize("rows", [TRAIN[::-1], TRAIN[:200]], ids=["reordered", "fewer"])
def test_resume_does_not_take_the_model_that_was_to_be_replaced(pairs, rows):
    train(pairs, max_steps=3)
    old, new = MODEL.read_bytes(), write("new.tsv", rows)
    with running("train", **training(new, overwrite=True, **ENDLESS)) as process:
        wait_until(has_begun, process)
    assert MODEL.read_bytes() == old
    train(new, resume=True, max_steps=3)
    train(new, "unbroken.regard", max_steps=3)
    assert MODEL.read_bytes() == Path("unbroken.regard").read_bytes() != old
    assert not [name for name in snapshot() if name.startswith(".m.regard")]


def test_a_run_that_is_killed_while_it_reads_is_not_finished(pairs):
    train(pairs, max_steps=3)
    CHECKPOINT.unlink()
    os.mkfifo("pipe.tsv")
    flags = training("pipe.tsv", overwrite=True, max_steps=5)
    with running("train", **flags) as process, Path("pipe.tsv").open("w"):
        process.send_signal(signal.SIGKILL)
        process.wait()
    train(pairs, resume=True, max_steps=5)
    assert info()["outcome"]["steps"] == 5


def test_a_model_of_other_pairs_does_not_count_as_finished(pairs):
    train(pairs, max_steps=3)
    CHECKPOINT.unlink()
    other = write("other.tsv", TRAIN[:200])
    before = snapshot()
    assert "other pairs" in refusal("train", **training(other, resume=True, max_steps=3))
    assert snapshot() == before


@pytest.mark.parametrize("best_is_last", [True, False])
@pytest.mark.parametrize("how", ["another seed", "quantised"])
def test_a_model_that_was_replaced_between_sittings_is_noticed(pairs, best_is_last, how):
    # Learning only makes these targets less likely, so the first validation stays the best.
    valid = write("valid.tsv", TRAIN[:9] if best_is_last else [("one", "xx yy zz")] * 3)
    flags = QUICK | {"valid": valid, "valid_metric": "loss", "valid_every": 2, "max_steps": 8}
    train(pairs, **flags)
    assert (info()["outcome"]["steps"] == 8) == best_is_last
    shutil.copy(MODEL, "own.regard")
    if how == "quantised":
        run("quantize", model="own.regard", output=MODEL, overwrite=True, shortlist=False)
    else:
        train(pairs, "other.regard", seed=2, **flags)
        shutil.copy("other.regard", MODEL)
    before = snapshot()
    assert "is not the model" in refusal("train", **training(pairs, resume=True, **flags))
    assert snapshot() == before
    assert "warning" in train(pairs, resume=True, overwrite=True, **flags).stderr
    assert info()["outcome"]["steps"] == 8


def test_standard_input_is_not_written_over(model):
    mine = write("mine.txt", ["one\teins"])

    def from_mine():
        os.dup2(os.open(mine, os.O_RDONLY), 0)

    flags = decoding(model, output=mine, before=from_mine)
    assert "write over" in refusal("translate", **flags)
    assert "write over" in refusal("score", input="-", **flags)
    flags = training("-", mine, overwrite=True, max_steps=1, before=from_mine)
    assert "write over" in refusal("train", **flags)
    assert mine.read_text() == "one\teins\n"


@pytest.mark.parametrize("name", [CHECKPOINT, f"{CHECKPOINT}-2"])
def test_a_running_runs_checkpoints_are_not_written_over(pairs, model, name):
    with running("train", **training(pairs, **ENDLESS)) as process:
        wait_until(has_begun, process)
        for command in ["quantize", "average"]:
            models = [model] * (1 + (command == "average"))
            assert "another run" in refusal(command, model=models, output=name, overwrite=True)
        assert "another run" in refusal("translate", stdin="one\n", output=name, **decoding(model))
        assert "another run" in refusal("train", **training(pairs, name, max_steps=1))


@pytest.mark.parametrize("rows", [TRAIN[:20], TRAIN[::-1]], ids=["shrunk", "same size"])
def test_pairs_that_change_while_they_are_cached_end_the_run(rows):
    pairs = write("train.tsv", TRAIN)
    os.mkfifo("valid.tsv")  # it is read between two passes over the pairs
    flags = training(pairs, valid="valid.tsv", corpus_cache="kept", max_steps=1)
    with running("train", **flags) as process:
        with Path("valid.tsv").open("w") as valid:
            write(pairs, rows)
            valid.write("one\teins\n")
        assert "train.tsv changed" in process.stderr.read().decode()
        assert process.wait() == 1
    assert not MODEL.exists() and not list(Path("kept").glob("*.tokens"))
