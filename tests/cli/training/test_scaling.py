"""Several ranks, accumulated batches, and corpora that stay on disk."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import numpy
import pytest
from program import (
    PROGRAM,
    TIMEOUT,
    command,
    info,
    read_log,
    refusal,
    tensors,
    train,
    training,
    wait_until,
    write,
)
from tasks import TRAIN, inflections, numbers, sentences

needs_mpi = pytest.mark.skipif(
    not (shutil.which("mpirun") and PROGRAM.with_name("libregard_mpi.so").exists()),
    reason="built without Open MPI",
)
# Shared memory alone, so that no network is needed.
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "plm_rsh_agent", "false"]
MPIRUN += ["--mca", "btl_vader_single_copy_mechanism", "none", "--mca", "mpi_yield_when_idle", "1"]
SGD = {
    "optimizer": "sgd",
    "learning_rate": 0.3,
    "dropout": 0.3,
    "precision": "fp32",
    "schedule": "constant",
}


def on_ranks(count, pairs, model, **flags):
    return [*MPIRUN, "-n", str(count), *command("train", **training(pairs, model, **flags))]


def by_rank(*lines):
    """A command for each rank. Debian 13's mpirun crashes on its own way to say so, with colons."""
    cases = "".join(f"{n}) exec {shlex.join(map(str, line))};; " for n, line in enumerate(lines))
    return [
        *MPIRUN,
        "-n",
        str(len(lines)),
        "sh",
        "-c",
        f"case $OMPI_COMM_WORLD_RANK in {cases}esac",
    ]


def finish(line):
    done = subprocess.run(
        line, capture_output=True, text=True, timeout=TIMEOUT, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


@needs_mpi
def test_ranks_can_train_twice_in_one_process():
    twice = [PROGRAM.with_name("engine_tests"), "--gtest_filter=*.RunsTwice*", "--gtest_color=no"]
    done = subprocess.run([*MPIRUN, "-n", "2", *twice], capture_output=True, timeout=TIMEOUT)
    assert (done.returncode, done.stdout.count(b"[  PASSED  ] 1 test")) == (0, 2), done.stderr


def weights(path):
    data = Path(path).read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    places = [entry["data_offsets"] for entry in header.values() if entry.get("dtype") == "F32"]
    return numpy.concatenate([numpy.frombuffer(tensors(path)[a:b], "float32") for a, b in places])


def distance(ours, theirs):
    return abs(weights(ours) - weights(theirs)).max() / abs(weights(theirs)).max()


# The last batch has 16 pairs, 5, or one, which leaves a rank with none.
@needs_mpi
@pytest.mark.parametrize(("ranks", "count"), [(2, 320), (2, 309), (3, 305)])
def test_ranks_train_as_one_process_does(ranks, count):
    pairs = write("train.tsv", TRAIN[:count])
    train(pairs, "one", max_steps=50, log="one.log", **SGD)
    messages = finish(on_ranks(ranks, pairs, "many", max_steps=50, log="many.log", **SGD))
    assert distance("many", "one") < 1e-5
    assert read_log("many.log")[0]["loss"] == pytest.approx(read_log("one.log")[0]["loss"], 1e-4)
    assert messages.count("Training finished") == 1 and f"each of {ranks} ranks" in messages


@needs_mpi
def test_bf16_gradients_differ_by_rounding_alone(pairs):
    train(pairs, "one", max_steps=10, **SGD)
    finish(on_ranks(2, pairs, "many", max_steps=10, bf16_gradients=True, **SGD))
    assert 1e-5 < distance("many", "one") < 1e-2


@needs_mpi
def test_ranks_follow_one_clock_and_share_a_cache(pairs):
    flags = {
        "max_time": "1s",
        "epochs": 0,
        "hold_out": 20,
        "valid_every": 30,
        "corpus_cache": "kept",
    }
    assert "--max-time was reached" in finish(on_ranks(2, pairs, "m.regard", **flags))
    assert "valid-loss" in info()["outcome"]


@needs_mpi
def test_a_killed_rank_ends_the_job_and_another_number_of_ranks_resumes_it(pairs):
    line = on_ranks(2, pairs, "m.regard", epochs=100_000, save_every="0.05s", **SGD)
    with subprocess.Popen(line, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as job:
        try:
            wait_until(Path("m.regard.checkpoint").exists, job)
            children = Path(f"/proc/{job.pid}/task").glob("*/children")
            ranks = [int(pid) for file in children for pid in file.read_text().split()]
            os.kill(max(ranks), signal.SIGKILL)
            job.communicate(timeout=60)
        finally:
            job.terminate()
    assert job.returncode != 0
    reached = info("m.regard.checkpoint")["outcome"]["steps"]
    shutil.copy("m.regard.checkpoint", "three.checkpoint")
    assert f"after step {reached}" in train(pairs, max_steps=reached + 9, resume=True, **SGD).stderr
    finish(on_ranks(3, pairs, "three", max_steps=reached + 9, resume=True, **SGD))
    assert distance("three", "m.regard") < 1e-5


@needs_mpi
def test_ranks_with_other_pairs_are_refused(pairs):
    other = command("train", **training(write("other.tsv", TRAIN[1:]), max_steps=1))
    line = by_rank(command("train", **training(pairs, max_steps=1)), other)
    with pytest.raises(AssertionError, match="the ranks differ"):
        finish(line)


@needs_mpi
@pytest.mark.parametrize("failing", [[0, 1, 2], [0], [2], [1, 2]], ids=str)
@pytest.mark.parametrize(
    ("fault", "said"),
    [({"valid": "absent.tsv"}, "absent.tsv"), ({"no_such_flag": 1}, "--no-such-flag")],
)
def test_an_error_on_any_ranks_is_printed_once(pairs, failing, fault, said):
    flags = [training(pairs, max_steps=1, **(fault if n in failing else {})) for n in range(3)]
    line = by_rank(*(command("train", **own) for own in flags))
    done = subprocess.run(
        line, capture_output=True, text=True, timeout=TIMEOUT, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 2
    assert done.stderr.count("regard: ") == 1 and said in done.stderr
    assert (f"on rank {failing[0]}" in done.stderr) == (failing[0] > 0)


@needs_mpi
def test_an_error_in_the_middle_of_a_run_is_printed_once(pairs):
    with pytest.raises(AssertionError) as failure:
        finish(on_ranks(2, pairs, "m.regard", max_steps=9, learning_rate=1e30))
    assert str(failure.value).split("assert")[0].count("diverged") == 1


def test_accumulated_batches_are_one_large_batch(pairs):
    train(pairs, "large", max_steps=20, batch_size=48, **SGD)
    train(pairs, "parts", max_steps=20, batch_size=16, accumulate=3, **SGD)
    assert 0 < distance("parts", "large") < 1e-5


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (sentences(300, 1, names=0.1), {"tokens": "subword", "copy": True}),
        (inflections(300, 1), {"tokens": "char", "features_column": 3, "max_length": 8}),
    ],
)
def test_a_cached_corpus_gives_the_same_model_and_resumes_exactly(rows, flags):
    pairs = write("train.tsv", rows)
    flags = flags | {"hold_out": 20, "schedule": "constant"}
    plain = train(pairs, "plain", max_steps=30, **flags)
    first = train(pairs, max_steps=12, corpus_cache="kept", **flags)
    again = train(pairs, max_steps=30, corpus_cache="kept", resume=True, **flags)
    anew = train(pairs, "anew", max_steps=30, corpus_cache="kept", **flags)
    assert Path("m.regard").read_bytes() == Path("anew").read_bytes() == Path("plain").read_bytes()
    assert ["Tokenising" in x.stderr for x in (first, again, anew)] == [True, False, False]
    assert ("skipped training pairs" in anew.stderr) == ("skipped training pairs" in plain.stderr)
    assert sorted(path.suffix for path in Path("kept").iterdir()) == [".sample", ".tokens"]

    write("train.tsv", rows[:100])
    train(pairs, "fewer", max_steps=1, corpus_cache="kept", **flags)
    assert info("fewer")["outcome"]["pairs"] < 100


def test_a_corpus_beyond_the_sample_is_counted_and_learnt_whole():
    rows = numbers(1000, 1) * 120 + [("six", "sechs")]
    result = train(write("train.tsv", rows), max_steps=1, corpus_cache="kept", batch_size=None)
    assert "for 120001 pairs" in result.stderr
    assert info()["outcome"]["pairs"] == 120_001 and info()["target_vocabulary"] == 8
    assert "several times" in refusal("train", train="-", model="n", corpus_cache="kept")
    assert "mpi" not in subprocess.check_output(["ldd", PROGRAM], text=True)


def test_a_cache_outlives_a_refused_resume_and_damage():
    flags = {"max_steps": 2, "corpus_cache": "kept"}
    train(write("train.tsv", TRAIN), **flags)
    pairs = write("train.tsv", [*TRAIN, ("six", "sechs")])
    with pytest.raises(AssertionError, match="other training"):
        train(pairs, resume=True, **flags)
    train(pairs, overwrite=True, **flags)
    assert info()["target_vocabulary"] == 8
    for path in Path("kept").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    train(pairs, "again", **flags)
    assert tensors("again") == tensors("m.regard")


@needs_mpi
def test_ranks_resume_when_the_best_model_is_gone(pairs):
    contrary = write("valid.tsv", [(source, "zwei zwei") for source, _ in TRAIN[:9]])
    flags = {"valid": contrary, "valid_metric": "loss", "valid_every": 5, "patience": 0}
    flags |= {
        "hold_out": None,
        "corpus_cache": "kept",
        "schedule": "constant",
        "learning_rate": 0.02,
    }
    train(pairs, max_steps=60, **flags)
    assert info()["outcome"]["steps"] < 60
    Path("m.regard").unlink()
    assert "--max-steps 90" in finish(
        on_ranks(2, pairs, "m.regard", max_steps=90, resume=True, **flags)
    )
